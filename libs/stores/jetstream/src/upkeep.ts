import type { StreamInfo } from '@nats-io/jetstream';
import { MOST_RESERVED_BYTES } from '@pawl/ports';
import { layBallast } from './ballast.ts';
import type { Session } from './connection.ts';
import { ensureStreams, type StreamSettings } from './ensure-streams.ts';
import { isFull, isRefusal } from './errors.ts';
import { DISK_FAULT_SUBJECT, findDiskFault, HOLD_WRITES_SUBJECT } from './health.ts';
import { footprintOf, mustHoldWrites, readLimits, SERVER_BYTES } from './limits.ts';
import { findUnreservedBytes } from './server-limit.ts';
import { readState, writeState } from './state.ts';
import { INTAKE } from './streams.ts';

/** Starts that wait in the intake may take this much of the store, which is a part of what is kept for running work. */
const INTAKE_SHARE = 1 / 16;
const MOST_INTAKE_BYTES = MOST_RESERVED_BYTES / 4;

/** What reducers do every few seconds for the streams, since no other service has the permissions. */
export class StreamUpkeep {
  private unreservedBytes?: number;

  constructor(private readonly settings: StreamSettings) {}

  /** Gives the streams by name. A full store does not make it fail. */
  async run(session: Session): Promise<Map<string, StreamInfo>> {
    const streams = await ensureStreams(session.manager, this.settings);
    session.nats.publish(DISK_FAULT_SUBJECT, await findDiskFault(session.manager, streams.values()));
    await this.recordServerLimit(session, [...streams.values()]);

    const limits = await readLimits(session, streams, this.settings.maxBytes);
    session.nats.publish(HOLD_WRITES_SUBJECT, String(mustHoldWrites(limits, streams.values())));
    const shared = limits.filter(({ name }) => name === 'server' || name === 'account');
    await boundIntake(session, streams.get(INTAKE), Math.min(...shared.map(({ limitBytes }) => limitBytes)));
    await layBallast(session, limits);
    return streams;
  }

  private async recordServerLimit(session: Session, streams: readonly StreamInfo[]): Promise<void> {
    const unreserved = await findUnreservedBytes(session.manager, this.unreservedBytes);
    this.unreservedBytes = unreserved;
    const { reservedBytes } = footprintOf(await session.manager.getAccountInfo(), streams);
    const bytes = unreserved === undefined ? undefined : unreserved + reservedBytes;
    if (bytes === (await readState(session, SERVER_BYTES))) return;
    await writeState(session, SERVER_BYTES, bytes).catch((error: unknown) => {
      if (!isFull(error)) throw error;
    });
  }
}

/** Callers write to the intake past any gate. With a size of its own, NATS refuses them before they fill the store. */
async function boundIntake(
  { manager }: Session,
  intake: StreamInfo | undefined,
  limitBytes: number,
): Promise<void> {
  if (!intake || intake.config.max_bytes > 0 || !Number.isFinite(limitBytes)) return;
  const bytes = Math.floor(Math.min(limitBytes * INTAKE_SHARE, MOST_INTAKE_BYTES));
  // NATS cuts a stream down to a new size, whatever its discard policy. So this waits until the intake is empty.
  if ((await manager.streams.info(INTAKE)).state.messages > 0) return;
  await manager.streams.update(INTAKE, { max_bytes: bytes }).catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
  });
}
