import type { Check } from '../check.ts';

/** The release on which Pawl is tried under faults. */
const CURRENT = '2.15';

export const nats: Check = async (installation) => {
  const survey = await installation.nats();
  if (!survey) return [];
  const { version } = survey.server;
  if (!isBefore(version, CURRENT)) return [{ status: 'ok', message: `NATS is at ${version}.` }];
  return [
    {
      status: 'warn',
      message: `NATS is at ${version}. Pawl works on it, but the guarantee is tried on ${CURRENT}.`,
      fix: `Use ${CURRENT} or later in production.`,
    },
  ];
};

function isBefore(version: string, release: string): boolean {
  return version.localeCompare(release, 'en', { numeric: true }) < 0;
}
