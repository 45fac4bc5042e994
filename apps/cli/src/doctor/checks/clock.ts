import type { Check } from '../check.ts';

/** A clock that NTP keeps is well within this. */
const MOST_SKEW_MS = 1000;

/** Runs keep the time of the journal's leader, so skew only matters to what leaves Pawl, or if the server is wrong. */
export const clock: Check = async (installation) => {
  const skewMs = (await installation.nats())?.journal?.skewMs;
  if (skewMs === undefined) return [];
  if (Math.abs(skewMs) < MOST_SKEW_MS)
    return [{ status: 'ok', message: "This machine's clock is within a second of that of NATS." }];
  const skew = `${Math.round(Math.abs(skewMs) / 1000)} s ${skewMs > 0 ? 'ahead of' : 'behind'}`;
  return [
    {
      status: 'warn',
      message: `This machine's clock is ${skew} that of NATS. Deadlines and timers go by the server's.`,
      fix: 'Synchronize the clocks of this machine and of every NATS server, for instance with NTP.',
    },
  ];
};
