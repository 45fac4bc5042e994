import { isJsonObject, PawlError, type Json } from '@pawl/kernel';
import { z } from 'zod';
import { milliseconds, template, writing } from '../graph/fields.ts';
import { MOST } from '../graph/graph.ts';
import type { Return } from '../state.ts';
import type { Visit } from '../visit.ts';
import { slotOf } from './fan.ts';
import { nodeKind } from './kind.ts';

const RUNNING: Return = { result: null, error: { code: 'STILL_RUNNING', message: 'It has not ended yet.' } };
const UNKNOWN: Return = {
  result: null,
  error: { code: 'INVALID_HANDLE', message: 'This run spawned no such subgraph.' },
};

/** Collects async subgraphs in the order of their handles. Those that outlast it go on, and can be joined again. */
export const join = nodeKind({
  schema: z.strictObject({
    kind: z.literal('join'),
    handles: template,
    timeout_ms: milliseconds,
    ...writing,
  }),
  labels: ['ok', 'error', 'timeout'],

  enter(visit) {
    const given = [visit.resolve(visit.node.handles, 'The handles')].flat();
    const handles = given
      .map((each) => (isJsonObject(each) ? each.handle : each))
      .filter((each) => typeof each === 'string');
    if (handles.length < given.length || handles.length > MOST.items) {
      throw new PawlError(
        'INVALID_HANDLE',
        `handles must be a handle, a { "handle" } object, or up to ${MOST.items} of them.`,
      );
    }
    visit.wait({ on: 'join', handles, effects: [visit.builder.timer(visit.node.timeout_ms)] });
  },

  poll(visit) {
    const { returns, results } = collect(visit);
    if (returns.includes(RUNNING)) return;
    const error = returns.find((each) => each.error)?.error;
    if (error) visit.fail(error, results);
    else visit.succeed(results);
  },

  resume(visit) {
    visit.woke = true;
    visit.succeed(collect(visit).results, 'timeout');
  },
});

function collect({ builder, frame: { doing } }: Visit): { returns: Return[]; results: Json[] } {
  const handles = doing?.on === 'join' ? doing.handles : [];
  const spawned = new Map(builder.state.spawns.map(({ handle, returned = RUNNING }) => [handle, returned]));
  const returns = handles.map((handle) => spawned.get(handle) ?? UNKNOWN);
  return { returns, results: returns.map((each, slot) => slotOf(each, { handle: handles[slot] })) };
}
