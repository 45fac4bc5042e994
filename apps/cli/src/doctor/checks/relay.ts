import type { Check } from '../check.ts';

/** An entry whose reducer died waits for one lease, which is normal. */
const LEASES_BEHIND = 2;

/** Without the relay, runs get no timers, children, parallel calls or results. */
export const relay: Check = async (installation) => {
  const journal = (await installation.nats())?.journal;
  if (!journal) return [];
  if (!journal.isUpgraded) {
    return [
      {
        status: 'warn',
        message: 'The journal is that of release 0.1.0, so its workers and definitions were not checked.',
        fix: 'Follow the steps in CHANGELOG.md. The first service of this release then upgrades it, with no way back.',
      },
    ];
  }
  if (!journal.relay) {
    return [
      {
        status: 'fail',
        message: 'The journal has no consumer named relay, so what its entries set going is not handed on.',
        fix: 'Start "pawl serve reducer". If one runs, check that it may create consumers of PAWL_JOURNAL.',
      },
    ];
  }
  const { entries, oldestAgeMs } = journal.relay;
  const seconds = Math.round(oldestAgeMs / 1000);
  if (seconds <= LEASES_BEHIND * installation.config.leaseSeconds)
    return [{ status: 'ok', message: `The relay keeps up. Entries waiting: ${entries}.` }];
  return [
    {
      status: 'warn',
      message: `The relay is ${seconds} s behind. Entries waiting: ${entries}.`,
      fix: "Look for reducer.relay in the reducers' logs. If no job of it fails, add reducers.",
    },
  ];
};
