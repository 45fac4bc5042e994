import type { PauseSeen } from '../audit/witness.ts';
import { delay } from '../engine/scheduler.ts';
import type { Mesh } from '../mesh/mesh.ts';
import type { World } from '../world.ts';

const TARGETS = ['provider:openai', 'shop', 'shop:pay', 'post', 'post:wire'];

/** An operator who pauses one thing after another while the storm lasts, and then lifts whatever is left. */
export async function pauseAndResume(world: World, mesh: Mesh, signal: AbortSignal): Promise<void> {
  const { clock, faults, random, witness, trace } = world;
  const resume = (target: string): Promise<unknown> =>
    mesh.insist(({ pauses }) => pauses.resume(target, 'operator'));
  while (!signal.aborted) {
    await delay(clock, random.between(10, faults.active ? 1500 : 5000));
    if (!faults.active) {
      // A request that seemed to fail may have placed its pause after all.
      for (const { target } of (await mesh.request(({ pauses }) => pauses.list())).value ?? [])
        await resume(target);
      continue;
    }
    const target = random.pick([...TARGETS, ...witness.starts.slice(-3).map(({ id }) => `run:${id}`)]);
    const { value } = await mesh.request(({ pauses }) => pauses.pause({ target }, 'operator'));
    if (!value) continue;
    const seen: PauseSeen = { tick: witness.tick(), target };
    witness.pauses.push(seen);
    trace.say('operator', `has paused ${target}`);
    await delay(clock, faults.spell(random.between(0, random.pick([50, 4000]))));
    seen.until = witness.tick();
    trace.say('operator', `resumes ${target}`);
    await resume(target);
  }
}
