import { randomUUID } from 'node:crypto';
import { DBOS, type DLogger } from '@dbos-inc/dbos-sdk';
import type { Config } from '@pawl/config';
import type { Engine } from '@pawl/host';
import { messageOf } from '@pawl/kernel';
import type { Log } from '@pawl/ports';
import type { Ports } from '@pawl/runtime';
import type { Callees } from './calls.ts';
import { Carrier, carryRunsWith } from './carrier.ts';
import { DbosCore } from './core.ts';
import { refuseSettings } from './refusals.ts';
import { createDatabase, Database } from './store/database.ts';
import { surveyDatabase, unusable } from './store/survey.ts';

/** Pawl as a DBOS application of its own. Its version stays as it is from release to release. */
const APPLICATION = { name: 'pawl', applicationVersion: 'pawl' };

/**
 * The DBOS host of a `pawl` process. Without `callees`, or where another application carries the runs, it only
 * reads and records, and launches no DBOS that could take a run.
 */
export async function openEngine(
  url: string,
  config: Config,
  ports: Pick<Ports, 'log' | 'tracer'>,
  callees?: () => Promise<Callees>,
): Promise<Engine> {
  refuseSettings(config);
  const { version, dbosSchema, application = APPLICATION.name } = await surveyDatabase(url);
  const core = new DbosCore(new Database({ url, dbosSchema }), config, ports);
  try {
    if (version === undefined) await createDatabase(url).catch(unusable);
    await core.broker.open().catch(unusable);
    if (!callees || application !== APPLICATION.name) return { core };
    return { core, ...carrying(new Carrier(core, await callees()), url, ports.log) };
  } catch (error) {
    await core.broker.close();
    throw error;
  }
}

function carrying(carrier: Carrier, systemDatabaseUrl: string, log: Log): Required<Omit<Engine, 'core'>> {
  let starting: Promise<Carrier> | undefined;
  let shutDown: Promise<void> | undefined;
  const launch = async (): Promise<Carrier> => {
    // With an id of its own, a process does not take the runs of another that is alive.
    const executorID = `pawl-${randomUUID()}`;
    DBOS.setConfig({
      ...APPLICATION,
      systemDatabaseUrl,
      executorID,
      logger: loggerOf(log, () => !shutDown),
      // The way in which DBOS sets this makes `pg` print a warning. The server's own setting holds.
      systemDatabaseIdleTransactionTimeoutMs: 0,
    });
    carryRunsWith(() => starting ?? launch());
    await DBOS.launch();
    await carrier.start();
    return carrier;
  };
  return {
    async start() {
      await (starting ??= launch());
    },
    async stop(graceMs) {
      // Whoever started it has been told of a failure.
      await starting?.catch(() => undefined);
      await carrier.stop(graceMs);
      await (shutDown ??= Promise.resolve().then(() => DBOS.shutdown()));
    },
  };
}

/** DBOS would print to stdout. At the end it complains of the runs that wait, which are meant to be left. */
function loggerOf(log: Log, isRunning: () => boolean): DLogger {
  const as = (level: 'warn' | 'error') => (entry: unknown) => {
    if (isRunning()) log[level]({ error: messageOf(entry) }, 'DBOS reports a problem.');
  };
  return { debug: () => undefined, info: () => undefined, warn: as('warn'), error: as('error') };
}
