import { randomUUID } from 'node:crypto';
import { DBOS, type DLogger } from '@dbos-inc/dbos-sdk';
import type { Log } from '@pawl/broker';
import type { Config } from '@pawl/config';
import type { Engine } from '@pawl/host';
import { messageOf, PawlError } from '@pawl/kernel';
import type { Callees } from './calls.ts';
import { Carrier, carryRunsWith } from './carrier.ts';
import { DbosCore } from './core.ts';
import { QUEUE } from './names.ts';
import { refuseSettings } from './refusals.ts';
import { Database } from './store/database.ts';

/** Pawl as a DBOS application of its own. Its version stays as it is from release to release. */
const APPLICATION = { name: 'pawl', applicationVersion: 'pawl' };
const NO_SUCH_DATABASE = '3D000';

/**
 * The DBOS host of a `pawl` process. Without `callees`, or where another application carries the runs, it only
 * reads and records, and launches no DBOS that could take a run.
 */
export async function openEngine(
  url: string,
  config: Config,
  log: Log,
  callees?: () => Promise<Callees>,
): Promise<Engine> {
  refuseSettings(config);
  const database = new Database({ url });
  const core = new DbosCore(database, config, log);
  try {
    const owner = await open(core, url);
    if (!callees || owner !== APPLICATION.name) return { core };
    return { core, ...carrying(new Carrier(core, await callees()), url, log) };
  } catch (error) {
    await core.broker.close();
    throw error;
  }
}

/** Gives the name of the application that carries this database's runs. */
async function open({ database, broker }: DbosCore, url: string): Promise<string> {
  try {
    await broker.open().catch(async (error: unknown) => {
      if ((error as { code?: string }).code !== NO_SUCH_DATABASE) throw error;
      await DBOS.migrate(url);
      await broker.open();
    });
    if (!(await database.has('dbos.queues'))) return APPLICATION.name;
    const sql = 'SELECT application_name AS name FROM dbos.queues WHERE name = $1';
    return (await database.query<{ name: string | null }>(sql, QUEUE))[0]?.name ?? APPLICATION.name;
  } catch (error) {
    const reason = messageOf(error).replace(/\.?$/, '.');
    throw new PawlError('UNAVAILABLE', `Cannot use the database at PAWL_DBOS_URL. ${reason}`, {
      cause: error,
    });
  }
}

function carrying(carrier: Carrier, systemDatabaseUrl: string, log: Log): Required<Omit<Engine, 'core'>> {
  let starting: Promise<Carrier> | undefined;
  let shutDown: Promise<void> | undefined;
  const launch = async (): Promise<Carrier> => {
    // With an id of its own, a process does not take the runs of another that is alive.
    const executorID = `pawl-${randomUUID()}`;
    DBOS.setConfig({ ...APPLICATION, systemDatabaseUrl, executorID, logger: loggerOf(log, () => !shutDown) });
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
