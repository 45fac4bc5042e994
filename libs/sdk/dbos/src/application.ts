import { createHash, randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { DBOS } from '@dbos-inc/dbos-sdk';
import { loadConfig } from '@pawl/config';
import { messageOf, PawlError, type Failure } from '@pawl/kernel';
import { retryOutages, Unavailable, type Log } from '@pawl/ports';
import { loadDeployment, loadTools } from '@pawl/project';
import { createProvider } from '@pawl/providers';
import { deployFile } from '@pawl/runtime';
import { WorkflowRunner, registerRunWorkflow, leaveToRecovery } from './workflow-runner.ts';
import { DbosCore } from './core.ts';
import type { PawlOptions } from './options.ts';
import { assertSettingsOffered } from './offered-settings.ts';

export interface Context {
  readonly core: DbosCore;
  /** Aborts when DBOS shuts down. */
  readonly signal: AbortSignal;
  /** A new id, which is the same if a workflow repeats the operation on recovery. */
  readonly id: string;
}

/** Does an operation. In a workflow it is one step, and on recovery gives the same result or `PawlError` again. */
export type Perform = <T>(name: string, operation: (context: Context) => Promise<T>) => Promise<T>;

type Launch = Omit<Context, 'id'> & { readonly runner: WorkflowRunner };

const GRACE_SECONDS = 10;

const logAs = (level: keyof Log) => (fields: object, message: string) =>
  DBOS.logger[level](`Pawl: ${message} ${JSON.stringify(fields)}`);
const log: Log = { info: logAs('info'), warn: logAs('warn'), error: logAs('error') };

let isAttached = false;

/** Makes Pawl start and stop with this process's DBOS. */
export async function attachToApplication(options: PawlOptions): Promise<Perform> {
  const { systemDatabaseUrl, systemDatabaseSchemaName: dbosSchema, graceSeconds = GRACE_SECONDS } = options;
  const { env } = process;
  const config = await loadConfig({ ...env, PAWL_CONFIG: options.config ?? env.PAWL_CONFIG }, process.cwd());
  const url = systemDatabaseUrl ?? config.dbosUrl;
  if (url === undefined) throw invalidConfig('Give registerPawl a systemDatabaseUrl, or set PAWL_DBOS_URL.');
  assertSettingsOffered(config);
  const definitions = await loadDeployment(config);
  if (isAttached || DBOS.isInitialized())
    throw invalidConfig('Await registerPawl once, before DBOS.launch().');
  isAttached = true;

  // DBOS can resume workflows before it calls `initialize`, so they wait for this promise.
  let resolveLaunch: (launch: Launch) => void;
  const nextLaunch = (): Promise<Launch> => new Promise((resolve) => (resolveLaunch = resolve));
  let launch = nextLaunch();
  let stop: (() => Promise<void>) | undefined;

  registerRunWorkflow(async () => (await launch).runner);
  DBOS.registerLifecycleCallback({
    async initialize() {
      const tools = await loadTools(config, log, { more: options.connectors });
      const core = new DbosCore({ url, dbosSchema }, config, { log });
      const runner = new WorkflowRunner(core, { provider: createProvider(env), ...tools });
      const running = new AbortController();
      setMaxListeners(Infinity, running.signal);
      stop = async () => {
        running.abort();
        await runner.stop(graceSeconds * 1000);
        await core.close();
        launch = nextLaunch();
      };
      await assertDbosSchemaExists(core);
      await core.postgres.open();
      for (const definition of definitions) await deployFile(core, definition);
      for (const { file, notices } of definitions) for (const notice of notices) log.warn({ file }, notice);
      await runner.start();
      resolveLaunch({ core, runner, signal: running.signal });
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

/** Does the operation as a step. Its output is a string of JSON, which survives whatever serializer the application uses. */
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

async function assertDbosSchemaExists({ database, dbos }: DbosCore): Promise<void> {
  const found = await database.hasTable(dbos.workflowTable).catch((error: unknown) => {
    throw invalidConfig(`Cannot use the database that registerPawl was given: ${messageOf(error)}`);
  });
  if (!found)
    throw invalidConfig(
      "registerPawl needs the systemDatabaseUrl and the systemDatabaseSchemaName of DBOS's configuration.",
    );
}

function invalidConfig(message: string): PawlError {
  return new PawlError('INVALID_CONFIG', message);
}
