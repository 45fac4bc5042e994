import type { JetStreamAccountStats, JetStreamUsageAccountLimits } from '@nats-io/jetstream';
import { PERCENT_OF_BYTES } from './streams.ts';

/** What the streams get in an account that demands a size of each, and has no limit to derive one from. */
const DEFAULT_BYTES = 1024 ** 3;

/** What an account allows streams of some number of replicas. The bytes are those of one replica. */
export interface Allowance {
  readonly usedBytes: number;
  /** Infinite where there is none, as is `streamBytes`. */
  readonly limitBytes: number;
  readonly streamBytes: number;
  readonly requiresSizes: boolean;
}

/** Usage counts every replica. So does the limit of an account without tiers, while that of a tier counts one. */
export function allowanceOf(account: JetStreamAccountStats, replicas: number): Allowance {
  const tier: JetStreamUsageAccountLimits | undefined = account.tiers?.[`R${replicas}`];
  const { storage, limits } = tier ?? account;
  const orInfinity = (bytes: number): number => (bytes > 0 ? bytes : Infinity);
  return {
    usedBytes: storage / replicas,
    limitBytes: orInfinity(limits.max_storage) / (tier ? 1 : replicas),
    streamBytes: orInfinity(limits.storage_max_stream_bytes),
    requiresSizes: limits.max_bytes_required,
  };
}

/** A stream's part of `streams.maxBytes`. */
export function shareOf(stream: string, totalBytes: number): number {
  return Math.floor((totalBytes * (PERCENT_OF_BYTES[stream] ?? 0)) / 100);
}

/** The `max_bytes` to give a stream, if any. Where the account demands one, Pawl takes half of it unless told more. */
export function sizeOf(
  stream: string,
  maxBytes: number | undefined,
  allowance: Allowance,
): number | undefined {
  const { limitBytes, streamBytes, requiresSizes } = allowance;
  if (maxBytes === undefined && !requiresSizes) return undefined;
  const total = maxBytes ?? (Number.isFinite(limitBytes) ? limitBytes / 2 : DEFAULT_BYTES);
  return Math.min(shareOf(stream, total), streamBytes);
}
