import { PawlError } from '@pawl/kernel';
import { ManualClock, type Log } from '@pawl/ports';
import { Core } from '@pawl/runtime';
import { openSqlite } from '@pawl/sqlite';
import { Activity } from './activity.ts';
import { controls } from './controls.ts';
import { observed } from './observed-broker.ts';
import type { TestPawlOptions } from './options.ts';
import { loadProject } from './project.ts';
import { scriptedProvider } from './scripted-provider.ts';
import { startServices } from './services.ts';
import type { TestPawl } from './test-pawl.ts';

const SETTINGS = {
  leaseSeconds: 30,
  // A turn that hangs keeps its slot, and must never keep another from being asked.
  slots: { reducer: 64, tool: 64, model: Number.MAX_SAFE_INTEGER },
};

/** Runs Pawl's services in memory, with a scripted model and a clock that the test moves. */
export async function startTestPawl(options: TestPawlOptions): Promise<TestPawl> {
  const { definitions, toolbox, defaults, workflows, prices } = await loadProject(options);

  const clock = new ManualClock(options.now?.getTime() ?? Date.now());
  const { broker, index } = openSqlite({ file: ':memory:', clock });
  const activity = new Activity(broker, clock);
  const ports = { broker: observed(broker, activity), index, clock, log: failingLog(activity) };
  const core = new Core(ports, { ...SETTINGS, defaults, workflows, prices });

  for (const definition of definitions) await core.definitions.publish(definition);
  const stopServices = await startServices(core, toolbox, (run) =>
    scriptedProvider(options.model, run, activity),
  );
  return controls(core, activity, clock, async () => {
    await stopServices();
    await index.close();
    await broker.close();
  });
}

/** A service in trouble tries again after a pause, and here no pause ends by itself. */
function failingLog(activity: Activity): Log {
  const fail = (fields: object, message: string): void =>
    activity.fail(new PawlError('SERVICE_FAILED', `${message} ${JSON.stringify(fields)}`));
  return { info: () => undefined, warn: fail, error: fail };
}
