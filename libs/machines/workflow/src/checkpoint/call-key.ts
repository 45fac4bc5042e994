import { RUN_ID, type JsonObject } from '@pawl/kernel';
import { fingerprint } from '../board/fingerprint.ts';
import { frameOf, type Flow, type Frame } from '../state.ts';
import type { Envelope } from './envelope.ts';

// A run that resumes an envelope makes again the calls that followed it. So that a tool can recognise them, their
// idempotency keys are made only of what both runs know: the envelope, the place in the graph, and the call itself.

/** What the keys of the calls that follow this envelope begin with. */
export function keyPrefixOf({
  run_id,
  seq,
  ts_ms,
}: Pick<Envelope, 'run_id' | 'seq' | 'ts_ms'>): string | undefined {
  if (run_id === undefined || ts_ms === undefined || !RUN_ID.test(run_id)) return undefined;
  return `${run_id}.c${seq}.${Math.floor(ts_ms).toString(36)}`;
}

/** The idempotency key of a call that follows a checkpoint. Any other call gets none here. */
export function keyAfterCheckpoint(flow: Flow, frame: Frame, call: JsonObject): string | undefined {
  if (flow.keyPrefix === undefined) return undefined;
  const prints = [[frame.id, frame.cursor, ...movesTo(flow, frame)], call].map(fingerprint);
  return [flow.keyPrefix, ...prints.map((print) => print.toString(36))].join('.');
}

/** The run that wrote the last envelope, unless that is this one. It may have made the calls that follow. */
export function resumedRunOf({ keyPrefix }: Flow, runId: string): string | undefined {
  const writer = keyPrefix?.split('.')[0];
  return writer === runId ? undefined : writer;
}

/** How far the frame and each one around it have come, which tells one round of a loop from the next. */
function movesTo(flow: Flow, { parent, moves = 0 }: Frame): number[] {
  return parent === undefined ? [flow.superstep] : [...movesTo(flow, frameOf(flow, parent)), moves];
}
