import type { Instance, ProcessEvent } from '@pawl/bpmn';
import type { RunEvent } from '@pawl/client';
import { isEnding, type Json } from '@pawl/kernel';
import type { Mark, Trail } from '../diagram/figure.ts';

/** Where a process has been, and where it is. */
export interface Course extends Trail {
  /** How many tokens are at each element now. */
  readonly tokens: ReadonlyMap<string, number>;
  readonly variables: ReadonlyMap<string, Json | undefined>;
}

/** `before` is the state at which a history begins, if its start has expired. */
export function courseOf(events: readonly RunEvent[], before: Instance | null): Course {
  const marks = new Map<string, Mark>();
  const taken = new Set<string>();
  const live = new Map<number, string>();
  const variables = new Map<string, Json | undefined>();
  const write = (values = {}): void =>
    Object.entries<Json>(values).forEach(([name, value]) => variables.set(name, value));
  const mark = (node: string, state: Mark['state'], entered = 0): void =>
    void marks.set(node, { state, visits: (marks.get(node)?.visits ?? 0) + entered });
  const end = (token: number, state: Mark['state']): void => {
    const node = live.get(token);
    if (node !== undefined) mark(node, state);
    live.delete(token);
  };
  let root = before?.tokens[0]?.id;
  write(before?.tokens[0]?.variables);
  for (const { id, node, stance, tally } of before?.tokens ?? []) {
    if (stance !== 'listening' && !tally) live.set(id, node);
  }

  for (const { type, data } of events as readonly unknown[] as readonly ProcessEvent[]) {
    if (type === 'process.arrived') {
      live.set(data.token, data.node);
      if (data.flow !== undefined) taken.add(data.flow);
      if (data.parent !== undefined) continue;
      root = data.token;
      write(data.variables);
    } else if (type === 'process.entered') mark(data.node, 'active', 1);
    else if (type === 'process.wrote' && data.token === root) write(data.values);
    else if (type === 'process.left') end(data.token, 'done');
    else if (type === 'process.withdrew') end(data.token, 'stopped');
    else if (type === 'process.multiplied') {
      // From here on, its instances stand for it.
      mark(live.get(data.token) ?? '', 'done', -1);
      live.delete(data.token);
    }
  }
  const ending = events.find(isEnding)?.type;
  if (ending) for (const token of live.keys()) end(token, ending === 'run.failed' ? 'failed' : 'stopped');

  const tokens = new Map<string, number>();
  for (const node of live.values()) {
    tokens.set(node, (tokens.get(node) ?? 0) + 1);
    mark(node, 'active');
  }
  return { marks, taken, tokens, variables };
}
