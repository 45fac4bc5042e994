import { createHash, randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { DBOS } from '@dbos-inc/dbos-sdk';
import { loadConfig } from '@pawl/config';
import { messageOf, PawlError, type Failure } from '@pawl/kernel';
import { retryOutages, Unavailable, type Log } from '@pawl/ports';
import { loadDeployment, loadTools } from '@pawl/project';
import { createProvider } from '@pawl/providers';
import { deployFile } from '@pawl/runtime';
import { Carrier, carryRunsWith, leaveToRecovery } from './carrier.ts';
import { DbosCore } from './core.ts';
import type { PawlOptions } from './options.ts';
import { refuseSettings } from './refusals.ts';
import { Database } from './store/database.ts';

export interface Context {
  readonly core: DbosCore;
  /** Aborts when DBOS shuts down. */
  readonly signal: AbortSignal;
  /** A new id, which is the same if a workflow repeats the operation on recovery. */
  readonly id: string;
}

/** Does an operation. In a workflow it is one step, and on recovery gives the same result or `PawlError` again. */
export type Perform = <T>(name: string, operation: (context: Context) => Promise<T>) => Promise<T>;

type Launch = Omit<Context, 'id'> & { readonly carrier: Carrier };

const GRACE_SECONDS = 10;

const logAs = (level: keyof Log) => (fields: object, message: string) =>
  DBOS.logger[level](`Pawl: ${message} ${JSON.stringify(fields)}`);
const log: Log = { info: logAs('info'), warn: logAs('warn'), error: logAs('error') };

let joined = false;

/** Makes Pawl start and stop with this process's DBOS. */
export async function joinApplication(options: PawlOptions): Promise<Perform> {
  const { systemDatabaseUrl, systemDatabaseSchemaName: dbosSchema, graceSeconds = GRACE_SECONDS } = options;
  const { env } = process;
  const config = await loadConfig({ ...env, PAWL_CONFIG: options.config ?? env.PAWL_CONFIG }, process.cwd());
  const url = systemDatabaseUrl ?? config.dbosUrl;
  if (url === undefined) throw misuse('Give registerPawl a systemDatabaseUrl, or set PAWL_DBOS_URL.');
  refuseSettings(config);
  const definitions = await loadDeployment(config);
  if (joined || DBOS.isInitialized()) throw misuse('Await registerPawl once, before DBOS.launch().');
  joined = true;

  // Recovered workflows can begin before Pawl has its turn in the launch.
  let announce: (launch: Launch) => void;
  const expect = (): Promise<Launch> => new Promise((resolve) => (announce = resolve));
  let launch = expect();
  let stop: (() => Promise<void>) | undefined;

  carryRunsWith(async () => (await launch).carrier);
  DBOS.registerLifecycleCallback({
    async initialize() {
      const tools = await loadTools(config, log, { more: options.connectors });
      const core = new DbosCore(new Database({ url, dbosSchema }), config, { log });
      const carrier = new Carrier(core, { provider: createProvider(env), ...tools });
      const running = new AbortController();
      setMaxListeners(Infinity, running.signal);
      stop = async () => {
        running.abort();
        await carrier.stop(graceSeconds * 1000);
        await core.broker.close();
        launch = expect();
      };
      await requireDbosIn(core.database);
      await core.broker.open();
      for (const definition of definitions) await deployFile(core, definition);
      for (const { file, notices } of definitions) for (const notice of notices) log.warn({ file }, notice);
      await carrier.start();
      announce({ core, carrier, signal: running.signal });
    },
    async destroy() {
      await stop?.();
      stop = undefined;
    },
  });

  return async (name, operation) => {
    if (DBOS.isInWorkflow()) return asStep(name, launch, operation);
    if (!DBOS.isInitialized()) throw new Unavailable('DBOS is not running. Await DBOS.launch() first.');
    return operation({ ...(await launch), id: randomUUID() });
  };
}

/** The output is JSON in a string, which any serializer that the application has chosen keeps as it is. */
async function asStep<T>(
  name: string,
  launch: Promise<Launch>,
  operation: (context: Context) => Promise<T>,
): Promise<T> {
  const step = async (): Promise<string> => {
    const { core, signal } = await launch;
    const id = createHash('sha256')
      .update(JSON.stringify([DBOS.workflowID, DBOS.stepID]))
      .digest('hex')
      .slice(0, 32);
    try {
      return JSON.stringify({
        value: await retryOutages(core.clock, signal, () => operation({ core, signal, id })),
      });
    } catch (error) {
      if (signal.aborted) return leaveToRecovery();
      if (!(error instanceof PawlError)) throw error;
      return JSON.stringify({ failure: error.failure });
    }
  };
  const output = JSON.parse(await DBOS.runStep(step, { name: `pawl.${name}` })) as {
    value: T;
    failure?: Failure;
  };
  if (output.failure) throw PawlError.of(output.failure);
  return output.value;
}

async function requireDbosIn(database: Database): Promise<void> {
  const found = await database.has(`${database.dbos}.workflow_status`).catch((error: unknown) => {
    throw misuse(`Cannot use the database that registerPawl was given: ${messageOf(error)}`);
  });
  if (!found)
    throw misuse(
      "registerPawl needs the systemDatabaseUrl and the systemDatabaseSchemaName of DBOS's configuration.",
    );
}

function misuse(message: string): PawlError {
  return new PawlError('INVALID_CONFIG', message);
}
