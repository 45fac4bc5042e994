// @ts-expect-error -- The package has types for its elements, and none for its entry.
import { BpmnModdle } from 'bpmn-moddle';
import type { Point } from '../diagram/figure.ts';

const MARGIN = 16;

export interface Bounds extends Point {
  readonly width: number;
  readonly height: number;
}

/** What a picture needs of an element, as moddle reads it. */
interface Element {
  readonly $type: string;
  readonly id?: string;
  readonly name?: string;
  readonly text?: string;
  readonly eventDefinitions?: readonly Element[];
  readonly loopCharacteristics?: { readonly isSequential?: boolean };
  readonly cancelActivity?: boolean;
  readonly isInterrupting?: boolean;
  readonly triggeredByEvent?: boolean;
}

/** A shape or an edge of the diagram data. */
interface Drawn {
  readonly bpmnElement?: Element;
  readonly bounds?: Partial<Bounds>;
  readonly waypoint?: readonly Partial<Point>[];
  readonly label?: { readonly bounds?: Partial<Bounds> };
  readonly isExpanded?: boolean;
}

const Moddle = BpmnModdle as new () => {
  fromXML(xml: string): Promise<{ rootElement: { diagrams?: { plane?: { planeElement?: Drawn[] } }[] } }>;
};

/** An element of the model, at the place that the file's diagram data gives it. */
interface Placed {
  readonly id: string;
  /** Its tag, such as `userTask`. */
  readonly kind: string;
  readonly name: string;
  readonly label?: Bounds;
}

export interface PlacedShape extends Placed {
  readonly bounds: Bounds;
  /** The tag of its event definition. */
  readonly trigger?: string;
  readonly loop?: 'sequential' | 'parallel';
  readonly isOpen: boolean;
  readonly isDashed: boolean;
}

export interface Plane {
  readonly bounds: Bounds;
  /** The largest first, so that none hides another. */
  readonly shapes: readonly PlacedShape[];
  readonly edges: readonly (Placed & { readonly points: readonly Point[] })[];
}

/** The diagrams of a BPMN file. The page's policy on trusted types rules out the browser's own parser. */
export async function planesOf(source: string): Promise<Plane[]> {
  const { diagrams = [] } = (await new Moddle().fromXML(source.trim())).rootElement;
  return diagrams.flatMap(({ plane }) => {
    const all = plane?.planeElement ?? [];
    const shapes = all.flatMap(shapeOf).toSorted((a, b) => areaOf(b.bounds) - areaOf(a.bounds));
    const edges = all.flatMap(({ bpmnElement, waypoint, label }) =>
      bpmnElement && waypoint ? { ...placed(bpmnElement, label), points: waypoint.map(boxOf) } : [],
    );
    const boxes = [
      ...shapes.flatMap(({ bounds, label = bounds }) => [bounds, label]),
      ...edges.flatMap(({ points }) => points),
    ];
    return shapes.length > 0 ? { bounds: around(boxes), shapes, edges } : [];
  });
}

function shapeOf({ bpmnElement: element, bounds, label, isExpanded = false }: Drawn): PlacedShape[] {
  if (!element || !bounds) return [];
  const { eventDefinitions: [definition] = [], loopCharacteristics: loop } = element;
  return [
    {
      ...placed(element, label),
      bounds: boxOf(bounds),
      trigger: definition && kindOf(definition),
      loop: loop && (loop.isSequential === false ? 'parallel' : 'sequential'),
      isOpen: isExpanded,
      isDashed:
        element.cancelActivity === false ||
        element.isInterrupting === false ||
        element.triggeredByEvent === true,
    },
  ];
}

function placed(element: Element, label: Drawn['label']): Placed {
  const { id = '', text = '', name = text } = element;
  return { id, kind: kindOf(element), name, label: label?.bounds?.width ? boxOf(label.bounds) : undefined };
}

function kindOf({ $type }: Element): string {
  return $type.replace(/^.*:(.)/, (_, initial: string) => initial.toLowerCase());
}

function boxOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Bounds>): Bounds {
  return { x, y, width, height };
}

function areaOf({ width, height }: Bounds): number {
  return width * height;
}

function around(boxes: readonly Bounds[]): Bounds {
  const x = Math.min(...boxes.map((box) => box.x)) - 2 * MARGIN;
  const y = Math.min(...boxes.map((box) => box.y)) - MARGIN;
  return {
    x,
    y,
    width: Math.max(...boxes.map((box) => box.x + box.width)) + 2 * MARGIN - x,
    height: Math.max(...boxes.map((box) => box.y + box.height)) + 2 * MARGIN - y,
  };
}
