import type { Point } from '../diagram/figure.ts';

const DI = 'http://www.omg.org/spec/BPMN/20100524/DI';
const MARGIN = 16;

export interface Bounds extends Point {
  readonly width: number;
  readonly height: number;
}

/** An element of the model, at the place that the file's diagram data gives it. */
export interface Placed {
  readonly id: string;
  /** Its tag, such as `userTask`. */
  readonly kind: string;
  readonly name: string;
  readonly element: Element;
  readonly label?: Bounds;
}

export type PlacedShape = Placed & { readonly bounds: Bounds; readonly isOpen: boolean };
export type PlacedEdge = Placed & { readonly points: readonly Point[] };

export interface Plane {
  readonly bounds: Bounds;
  readonly shapes: readonly PlacedShape[];
  readonly edges: readonly PlacedEdge[];
}

/** The diagrams of a BPMN file. Only numbers and text are taken from it. */
export function planesOf(source: string): Plane[] {
  const file = new DOMParser().parseFromString(source.trim(), 'application/xml');
  const byId = new Map([...file.querySelectorAll('[id]')].map((element) => [element.id, element]));

  function placed(plane: Element, tag: string): [Placed, Element][] {
    return [...plane.getElementsByTagNameNS(DI, tag)].flatMap((drawn): [Placed, Element][] => {
      const element = byId.get(drawn.getAttribute('bpmnElement')?.replace(/^.*:/, '') ?? '');
      if (!element) return [];
      const name = element.getAttribute('name') ?? childOf(element, 'text')?.textContent ?? '';
      const label = boundsOf(childOf(drawn, 'BPMNLabel'));
      return [[{ id: element.id, kind: element.localName, name, element, label }, drawn]];
    });
  }

  return [...file.getElementsByTagNameNS(DI, 'BPMNPlane')].flatMap((plane) => {
    const shapes = placed(plane, 'BPMNShape')
      .flatMap(([shape, drawn]) => {
        const bounds = boundsOf(drawn);
        return bounds ? { ...shape, bounds, isOpen: drawn.getAttribute('isExpanded') === 'true' } : [];
      })
      .toSorted((a, b) => b.bounds.width * b.bounds.height - a.bounds.width * a.bounds.height);
    const edges = placed(plane, 'BPMNEdge').map(([edge, drawn]) => ({
      ...edge,
      points: [...drawn.children].filter(({ localName }) => localName === 'waypoint').map(pointOf),
    }));
    const boxes = [
      ...shapes.flatMap((shape) => [shape.bounds, shape.label ?? shape.bounds]),
      ...edges.flatMap(({ points }) => points.map((point) => ({ ...point, width: 0, height: 0 }))),
    ];
    return shapes.length > 0 ? { bounds: around(boxes), shapes, edges } : [];
  });
}

function childOf(parent: Element | undefined, name: string): Element | undefined {
  return [...(parent?.children ?? [])].find(({ localName }) => localName === name);
}

function numberOf(element: Element, name: string): number {
  return Number(element.getAttribute(name)) || 0;
}

function pointOf(element: Element): Point {
  return { x: numberOf(element, 'x'), y: numberOf(element, 'y') };
}

function boundsOf(parent: Element | undefined): Bounds | undefined {
  const found = childOf(parent, 'Bounds');
  if (!found || numberOf(found, 'width') <= 0) return undefined;
  return { ...pointOf(found), width: numberOf(found, 'width'), height: numberOf(found, 'height') };
}

function around(boxes: readonly Bounds[]): Bounds {
  const x = Math.min(...boxes.map((box) => box.x)) - MARGIN;
  const y = Math.min(...boxes.map((box) => box.y)) - MARGIN;
  return {
    x,
    y,
    width: Math.max(...boxes.map((box) => box.x + box.width)) + MARGIN - x,
    height: Math.max(...boxes.map((box) => box.y + box.height)) + 2 * MARGIN - y,
  };
}
