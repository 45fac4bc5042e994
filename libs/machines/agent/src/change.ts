import type { Call, CallOutcome, Loop } from './state.ts';
import { toolResult } from './tool-result.ts';

export const ownId = (call: Call): string => call.id;

/** Changes the call that `idOf` knows by this id. */
export function change(
  loop: Loop,
  idOf: (call: Call) => string,
  id: string,
  to: (call: Call) => Partial<Call>,
): Loop {
  return { ...loop, calls: loop.calls.map((call) => (idOf(call) === id ? { ...call, ...to(call) } : call)) };
}

/** Results join the transcript together, in call order, when the last of them is in. */
export function finish(loop: Loop, id: string, outcome: CallOutcome): Loop {
  const next = change(loop, ownId, id, () => ({ busy: false, outcome }));
  if (next.calls.some((call) => !call.outcome)) return next;
  const results = next.calls.map((call) => toolResult(call, loop.setup.toolResultChars));
  return { ...next, messages: [...next.messages, { role: 'tool', results }] };
}
