import { createToolbox, type Toolbox } from '@pawl/connectors';
import type { DefinitionFile } from '@pawl/definitions';
import type { Provider } from '@pawl/providers';
import type { Evidence } from '../audit/evidence.ts';
import { audit, type Violation } from '../audit/invariants.ts';
import type { Process } from '../engine/process.ts';
import { delay } from '../engine/scheduler.ts';
import type { Mesh } from '../mesh/mesh.ts';
import type { Workload } from '../workload.ts';
import type { World } from '../world.ts';
import { SCHEDULE_INVARIANTS } from './audit.ts';
import { configure, drawSchedules, type Planned, type Timeline } from './plan.ts';

const DAY_MS = 86_400_000;
const GLANCE_MS = 2000;
/** Longer than a scheduler sleeps, so that each has trimmed its log, and would have started a run if it could. */
const PAUSE_MS = 35_000;
const USAGE = { inputTokens: 1, outputTokens: 1 };

/** Schedules that tick through the storm, while their runs expire almost at once and their input is changed. */
export class ScheduledWorkload implements Workload {
  readonly definitions: readonly DefinitionFile[] = [
    { file: 'reporter.md', source: '---\nname: reporter\n---\nWrite the report.\n' },
  ];
  readonly deletesRuns = true;
  private readonly schedules: readonly Planned[];
  private readonly timeline: Timeline = { deployedAt: 0, caughtUpTo: Infinity, pausedAt: Infinity };

  constructor(private readonly world: World) {
    this.schedules = drawSchedules(world.random);
  }

  provider(process: Process): Provider {
    return {
      generate: async () => {
        await delay(process, this.world.random.pick([5, 300, 4000]));
        const value = { text: 'Done.', calls: [], raw: null, finishReason: 'stop', usage: USAGE } as const;
        return { ok: true, value, usage: USAGE };
      },
    };
  }

  toolbox(): Toolbox {
    return createToolbox([]);
  }

  async runCallers(mesh: Mesh): Promise<void> {
    const { world, schedules, timeline } = this;
    const { clock, faults, random } = world;
    timeline.deployedAt = clock.now();
    const retentionDays = random.pick([1000, 5000]) / DAY_MS;
    mesh.redeploy({ schedules: configure(schedules, 'Report.'), streams: { retentionDays } });
    await delay(clock, random.between(5000, 30_000));
    mesh.redeploy({ schedules: configure(schedules, 'Report again.') });

    while (clock.now() <= faults.horizon) await delay(clock, GLANCE_MS);
    timeline.caughtUpTo = clock.now();
    while (!(await this.haveCaughtUp(mesh))) await delay(clock, GLANCE_MS);
    for (const { name } of schedules)
      await mesh.insist((gateway) => gateway.schedules.pause(name, 'operator'));
    timeline.pausedAt = clock.now();
    await delay(clock, PAUSE_MS);
  }

  runStaff(): Promise<void> {
    return Promise.resolve();
  }

  audit(evidence: Evidence): Violation[] {
    return audit(SCHEDULE_INVARIANTS, { ...evidence, schedules: this.schedules, timeline: this.timeline });
  }

  private async haveCaughtUp(mesh: Mesh): Promise<boolean> {
    const { value } = await mesh.insist(({ schedules }) => schedules.list());
    return (value?.items ?? []).every(
      ({ lastRun, waitingSince }) =>
        lastRun && waitingSince === undefined && Date.parse(lastRun.at) >= this.timeline.caughtUpTo,
    );
  }
}
