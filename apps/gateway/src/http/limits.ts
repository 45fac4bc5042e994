import { LIMITS } from '@pawl/kernel';

const MIB = 1024 * 1024;

/** What one gateway process spends on all its clients together. docs/limits.md lists the same figures. */
export const HTTP_LIMITS = {
  /** Of the large bodies of requests that have yet to be answered. */
  bodyBytesInFlight: 3 * LIMITS.valueBytes,
  bodyValuesInFlight: LIMITS.valueCount,
  /** Of a chat's request, whose history is dropped as it arrives. */
  chatBodyBytes: 256 * MIB,
  /** How long a large body waits for room. */
  bodyWaitMs: 60_000,
  /** How long it keeps its room once it has arrived. A request that takes longer only waits for its run. */
  bodyHoldMs: 30_000,
  /** How long a large body may take to arrive, once it has room. */
  uploadMs: 120_000,
  /** Of what is loaded for responses that their clients have yet to read. */
  unreadBytes: 128 * MIB,
  /** How long a client may send nothing of a large body, or read nothing of its response. */
  stallMs: 30_000,
  openStreams: 10_000,
} as const;
