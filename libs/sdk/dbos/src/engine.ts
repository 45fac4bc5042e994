import { DBOS, type DLogger } from '@dbos-inc/dbos-sdk';
import type { Config } from '@pawl/config';
import type { Engine } from '@pawl/host';
import { messageOf } from '@pawl/kernel';
import type { Log } from '@pawl/ports';
import { createDatabase } from '@pawl/postgres';
import type { BasePorts } from '@pawl/runtime';
import type { CallTargets } from './calls.ts';
import { WorkflowRunner, registerRunWorkflow } from './workflow-runner.ts';
import { DbosCore } from './core.ts';
import { assertSettingsOffered } from './offered-settings.ts';
import { surveyDatabase, throwUnusable } from './survey.ts';

/** Pawl as a DBOS application of its own. Its version stays as it is from release to release. */
const APPLICATION = { name: 'pawl', applicationVersion: 'pawl' };

/**
 * The DBOS host of a `pawl` process. Without `targets`, or where the runs belong to another application, it only
 * reads and records, and does not launch DBOS, which would take runs.
 */
export async function openEngine(
  url: string,
  config: Config,
  ports: Pick<BasePorts, 'log' | 'tracer'>,
  targets?: () => Promise<CallTargets>,
): Promise<Engine> {
  assertSettingsOffered(config);
  const { version, dbosSchema, application = APPLICATION.name } = await surveyDatabase(url);
  const core = new DbosCore({ url, dbosSchema }, config, ports);
  try {
    if (version === undefined) await createDatabase(url).catch(throwUnusable);
    await core.postgres.open().catch(throwUnusable);
    if (!targets || application !== APPLICATION.name) return { core };
    return { core, ...lifecycleOf(new WorkflowRunner(core, await targets()), url, ports.log) };
  } catch (error) {
    await core.close();
    throw error;
  }
}

function lifecycleOf(
  runner: WorkflowRunner,
  systemDatabaseUrl: string,
  log: Log,
): Required<Omit<Engine, 'core'>> {
  let starting: Promise<WorkflowRunner> | undefined;
  let shutDown: Promise<void> | undefined;
  const launch = async (): Promise<WorkflowRunner> => {
    DBOS.setConfig({
      ...APPLICATION,
      systemDatabaseUrl,
      executorID: runner.executorId,
      logger: loggerOf(log, () => !shutDown),
      // Any other value makes `pg` print a warning when DBOS applies it. With 0, the server's own setting holds.
      systemDatabaseIdleTransactionTimeoutMs: 0,
    });
    registerRunWorkflow(() => starting ?? launch());
    await DBOS.launch();
    await runner.start();
    return runner;
  };
  return {
    async start() {
      await (starting ??= launch());
    },
    async stop(graceMs) {
      // A failed launch has been reported to the caller of `start`.
      await starting?.catch(() => undefined);
      await runner.stop(graceMs);
      await (shutDown ??= Promise.resolve().then(() => DBOS.shutdown()));
    },
  };
}

/** DBOS's own logger prints to stdout. This one also drops its warnings, at shutdown, about runs that still wait. */
function loggerOf(log: Log, isRunning: () => boolean): DLogger {
  const as = (level: 'warn' | 'error') => (entry: unknown) => {
    if (isRunning()) log[level]({ error: messageOf(entry) }, 'DBOS reports a problem.');
  };
  return { debug: () => undefined, info: () => undefined, warn: as('warn'), error: as('error') };
}
