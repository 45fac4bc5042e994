import type { Check, Finding } from '../check.ts';

export const postgres: Check = async ({ config: { dbosUrl, url } }) => {
  if (dbosUrl === undefined || url !== undefined) return [];
  const { loadEngine, surveyDatabase } = await import('@pawl/dbos/command');
  await loadEngine();
  const { version, runners, application = 'pawl' } = await surveyDatabase(dbosUrl);
  if (version === undefined) {
    return [{ status: 'warn', message: 'PostgreSQL has no such database. The first command creates it.' }];
  }
  const carried: Finding =
    runners > 0
      ? { status: 'ok', message: `Processes of the DBOS application "${application}": ${runners}.` }
      : {
          status: 'warn',
          message: 'No process carries runs.',
          fix: application === 'pawl' ? 'Start "pawl serve all".' : `Start the application "${application}".`,
        };
  return [{ status: 'ok', message: `PostgreSQL is at ${version}.` }, carried];
};
