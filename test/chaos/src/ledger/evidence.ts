import type { HistoryEvent, RunSummary, RunView } from '@pawl/kernel';
import { lineOf } from '../chats.ts';
import { turnName } from '../scenarios.ts';

/** What Pawl says after the drain. */
export interface Evidence {
  /** Every run that has a journal, sub-agents included, by id. */
  readonly runs: ReadonlyMap<string, RunView>;
  /** Kept only to explain a violation. */
  readonly histories: ReadonlyMap<string, readonly HistoryEvent[]>;
  /** By call: when its result was recorded. */
  readonly recordedAt: ReadonlyMap<string, number>;
  /** The results that are kept for callers on NATS, by id. Embedded mode has none. */
  readonly results?: ReadonlyMap<string, RunView>;
  readonly listedRuns: readonly RunSummary[];
  readonly listedTasks: readonly string[];
  /** Each job, timer and dead letter that is still stored, and each consumer of the journal that has entries left. */
  readonly leftovers: readonly string[];
}

/** When the entry with this stamp reached the store. */
export type StoredAt = (runId: string, stamp: number) => number;

/** The fields of event data that name calls. */
interface Naming {
  readonly id: string;
  readonly start: { readonly input: { readonly prompt: string } };
  readonly args: { readonly call: string };
}

/** The calls that have a result in a run's history. An entry is stamped before it is appended, never after. */
export function recordedIn(
  runId: string,
  history: readonly HistoryEvent[],
  storedAt?: StoredAt,
): [call: string, at: number][] {
  let prompt = '';
  const tools = new Map<string, string>();
  const recorded: [string, number][] = [];
  for (const { type, at, data } of history) {
    const { id, start, args } = data as unknown as Naming;
    if (type === 'run.started') prompt = start.input.prompt;
    else if (type === 'tool.requested') tools.set(id, args.call);
    // The turns of a conversation have no names, and an audit of their own.
    else if (type.startsWith('model.') && lineOf(runId)) continue;
    else if (/^(model|tool)\.(completed|failed)$/.test(type)) {
      const stamp = Date.parse(at);
      recorded.push([
        tools.get(id) ?? turnName(prompt, Number(id.slice(1))),
        storedAt?.(runId, stamp) ?? stamp,
      ]);
    }
  }
  return recorded;
}
