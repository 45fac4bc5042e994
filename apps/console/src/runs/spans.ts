import type { Run, RunEvent } from '@pawl/client';
import { childId, DEADLINE, isEnding } from '@pawl/kernel';
import { schemaOf, textOf } from '../form/schema.ts';

export type SpanKind = 'model' | 'tool' | 'child' | 'wait';

/** A stretch of a span's life. A call waits between its attempts. */
export interface Stretch {
  readonly kind: SpanKind;
  readonly from: number;
  to?: number;
}

/** One effect of a run, from its request to its end. It knows nothing of the machine that asked. */
export interface Span {
  readonly id: string;
  readonly kind: SpanKind;
  readonly label: string;
  readonly opening: RunEvent;
  /** What happened to it after the opening, with its end. */
  readonly events: RunEvent[];
  readonly stretches: Stretch[];
  /** The run that carried it out. For the past that a fork shares, that is the run it was forked from. */
  runId: string;
  end?: RunEvent;
}

const OPENINGS: Partial<Record<string, [SpanKind, (data: RunEvent['data']) => string | undefined]>> = {
  'model.requested': ['model', ({ model }) => textOf(model)],
  'tool.requested': ['tool', ({ tool }) => textOf(tool)],
  'child.started': [
    'child',
    ({ input, type }) => textOf(schemaOf(input).agentRef ?? schemaOf(input).workflowRef) ?? textOf(type),
  ],
  'request.sent': ['wait', ({ body }) => textOf(schemaOf(body).name) ?? 'Asking the case'],
  'task.opened': ['wait', () => 'Waiting for a person'],
  'timer.armed': ['wait', () => 'Timer'],
  'resource.watched': ['wait', ({ uri }) => textOf(uri)],
};
const SETTLES =
  /^((model|tool|child|resource|request)\.(completed|failed|updated)|timer\.fired|task\.(decided|expired)|effect\.cancelled)$/;

export function spansOf(
  events: readonly RunEvent[],
  { id: own, forkedFrom }: Pick<Run, 'id' | 'forkedFrom'>,
): Span[] {
  const spans: Span[] = [];
  const pending = new Map<string, Span>();
  // A history that begins at a snapshot has no `run.started` to say whose it is.
  let runId = forkedFrom && events.some(({ type }) => type === 'run.forked') ? forkedFrom.runId : own;
  for (const event of events) {
    const { type, data } = event;
    const id = textOf(data.id) ?? '';
    const [kind, labelOf] = OPENINGS[type] ?? [];
    const span = pending.get(id);
    if (type === 'run.started' || type === 'run.forked') {
      runId = textOf(schemaOf(data.start).id) ?? '';
      for (const each of pending.values()) each.runId = runId;
    } else if (kind && id !== DEADLINE) {
      const stretches = [{ kind, from: Date.parse(event.at) }];
      const opened = { id, kind, label: labelOf?.(data) ?? id, opening: event, events: [], stretches, runId };
      spans.push(opened);
      pending.set(id, opened);
    } else if (isEnding(event)) {
      for (const each of pending.values()) advance(each, event);
    } else if (span) {
      advance(span, event);
      if (span.end) pending.delete(id);
    }
  }
  return spans;
}

function advance(span: Span, event: RunEvent): void {
  span.events.push(event);
  const ends = SETTLES.test(event.type) || isEnding(event);
  const next = {
    'call.deferred': 'wait',
    'call.doubted': 'wait',
    'call.held': 'wait',
    'call.paused': 'wait',
    'call.resumed': span.kind,
    'call.approved': span.kind,
    'call.retried': span.kind,
  } as const;
  const kind = (next as Partial<Record<string, SpanKind>>)[event.type];
  const last = span.stretches.at(-1);
  if (last && (ends || kind)) last.to = Date.parse(event.at);
  if (kind) span.stretches.push({ kind, from: Date.parse(event.at) });
  if (ends) span.end = event;
}

/** The time in which at least one stretch of this kind was under way. Parallel calls count once. */
export function timeIn(spans: readonly Span[], kind: SpanKind, now: number): number {
  const stretches = spans.flatMap((span) => span.stretches).filter((each) => each.kind === kind);
  let [total, covered] = [0, -Infinity];
  for (const { from, to = now } of stretches.sort((a, b) => a.from - b.from)) {
    total += Math.max(0, to - Math.max(from, covered));
    covered = Math.max(covered, to);
  }
  return total;
}

export function lengthOf({ opening, end }: Span, now: number): number {
  return (end ? Date.parse(end.at) : now) - Date.parse(opening.at);
}

export function childOf({ runId, id }: Span): string {
  return childId(runId, id);
}
