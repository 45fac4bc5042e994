import {
  ArrowRight,
  Asterisk,
  ChevronsUp,
  Circle,
  CircleStop,
  Clock,
  Hand,
  Mail,
  Pentagon,
  Plus,
  ScrollText,
  Send,
  Settings,
  SquarePlus,
  Table,
  Triangle,
  User,
  X,
  Zap,
  type LucideIcon,
} from 'lucide-react';
import { createElement, type ReactNode } from 'react';
import type { Bounds, PlacedShape } from './planes.ts';

/** By the tag of an element, or of its event definition. */
const ICONS = new Map<string, LucideIcon>(
  Object.entries({
    serviceTask: Settings,
    sendTask: Send,
    receiveTask: Mail,
    userTask: User,
    manualTask: Hand,
    scriptTask: ScrollText,
    businessRuleTask: Table,
    callActivity: SquarePlus,
    exclusiveGateway: X,
    parallelGateway: Plus,
    inclusiveGateway: Circle,
    eventBasedGateway: Pentagon,
    complexGateway: Asterisk,
    timerEventDefinition: Clock,
    messageEventDefinition: Mail,
    signalEventDefinition: Triangle,
    errorEventDefinition: Zap,
    escalationEventDefinition: ChevronsUp,
    terminateEventDefinition: CircleStop,
    linkEventDefinition: ArrowRight,
  }),
);
const ICON = 16;
const LABEL = { width: 110, height: 48 };

/** One element in the standard's notation, with its name. */
export function Glyph({ shape }: { shape: PlacedShape }): ReactNode {
  const { kind, name, trigger, loop, bounds, label, isOpen, isDashed } = shape;
  const { x, y, width, height } = bounds;
  const [cx, cy] = [x + width / 2, y + height / 2];
  const icon = ICONS.get(trigger ?? kind);
  const centred = icon && createElement(icon, { x: cx - ICON / 2, y: cy - ICON / 2, size: ICON });
  const beside = <Label text={name} at={label ?? { x: cx, y: y + height + 4, width: 0, height: 0 }} />;
  const outline = `outline ${kind} ${isDashed ? 'dashed' : ''}`;

  if (kind.endsWith('Event')) {
    return (
      <>
        <circle className={outline} cx={cx} cy={cy} r={width / 2} />
        {!/^(start|end)/.test(kind) && (
          <circle className={outline} cx={cx} cy={cy} r={Math.max(width / 2 - 3, 0)} />
        )}
        {centred}
        {beside}
      </>
    );
  }
  if (kind.endsWith('Gateway')) {
    return (
      <>
        <path className={outline} d={`M${cx} ${y}L${x + width} ${cy} ${cx} ${y + height} ${x} ${cy}z`} />
        {centred}
        {beside}
      </>
    );
  }
  const isBand = kind === 'participant' || kind === 'lane';
  const bars = loop === 'sequential' ? 'h10m-10 4h10m-10 4h10' : 'v9m5 -9v9m5 -9v9';
  return (
    <>
      <rect className={outline} {...bounds} rx={isBand ? 0 : 8} />
      {icon && createElement(icon, { x: x + 5, y: y + 5, size: ICON })}
      {loop && <path className="outline" d={`M${cx - 5} ${y + height - 13}${bars}`} />}
      {kind.startsWith('data') ? (
        beside
      ) : (
        <foreignObject {...bounds}>
          <p className={isBand ? 'band' : isOpen ? 'heading' : 'inside'}>{name}</p>
        </foreignObject>
      )}
    </>
  );
}

/** The file's box was measured for another font, so the text gets a wider one about the same centre. */
export function Label({ text, at }: { text: string; at: Bounds }): ReactNode {
  const width = Math.max(at.width, LABEL.width);
  return (
    text && (
      <foreignObject
        x={at.x + (at.width - width) / 2}
        y={at.y}
        width={width}
        height={Math.max(at.height, LABEL.height)}
      >
        <p>{text}</p>
      </foreignObject>
    )
  );
}
