import type { HistoryEvent, Reply, RunView } from '@pawl/kernel';
import { jsonBytes, wire } from './wire.ts';

/** A finished run as it is published. */
export interface RunResult extends RunView {
  /** Stands in for an output that is too large for a message: the key of a blob that holds it as JSON. */
  readonly outputRef?: string;
}

/** An event as it is published. One that is too large for a message comes without its data, and live text has no `seq`. */
export type RunEvent = Pick<HistoryEvent, 'type' | 'at'> & Partial<HistoryEvent>;

export function encodeResult(result: RunResult, reply: Reply | undefined): Uint8Array {
  if (!reply?.protobuf) return jsonBytes(result);
  const { output, warnings = [], ...rest } = result;
  return wire.RunResult.encode({
    ...rest,
    warnings: [...warnings],
    outputJson: output && jsonBytes(output),
  }).finish();
}

export function encodeEvent(event: RunEvent, reply: Reply | undefined): Uint8Array {
  if (!reply?.protobuf) return jsonBytes(event);
  return wire.RunEvent.encode({ seq: 0, ...event, dataJson: event.data && jsonBytes(event.data) }).finish();
}
