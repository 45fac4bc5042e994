import { DERIVED } from '../store/streams.ts';
import type { World } from '../world.ts';
import type { Mesh } from './mesh.ts';

/** Longer than JetStream's default duplicate window. */
const LONG_OUTAGE_MS = 130_000;

type Blow = (world: World, mesh: Mesh) => void;

/** The faults that strike at a time, and not at an operation. */
export const BLOWS: Readonly<Record<string, Blow>> = {
  'broker outage': ({ store, clock, faults }) =>
    (store.downUntil = Math.max(store.downUntil, clock.now() + faults.spell())),
  'long broker outage': ({ store, clock, faults }) =>
    (store.downUntil = clock.now() + faults.spell(LONG_OUTAGE_MS)),
  'nearly full store': ({ store, faults }) => store.space.fill('nearly full', faults.spell()),
  'full store': ({ store, faults }) => store.space.fill('full', faults.spell()),
  'index outage': ({ index, clock, faults }) => (index.downUntil = clock.now() + faults.spell()),
  'emptied index': ({ index }) => index.empty(),
  'lost consumer': ({ store, random }) => random.pick([...store.consumers.values()]).lose(),
  'lost stream': ({ store, random }) => store.lose(random.pick(DERIVED)),
  'kill of every process': (_, { replicas }) => replicas.forEach(({ process }) => process.kill()),
  kill: ({ random }, { replicas }) => random.pick(replicas).process.kill(),
  pause: ({ random, faults }, { replicas }) => random.pick(replicas).process.freeze(faults.spell()),
  'graceful stop': (world, { replicas }) =>
    void world.background('a stop', world.random.pick(replicas).stop(world.random.pick([0, 1000]))),
};

/** Turns the faults on for a while. */
export function beginStorm(world: World, mesh: Mesh): void {
  const { clock, faults, random } = world;
  const length = faults.spell(random.between(5000, 45_000));
  faults.active = true;
  clock.after(length, () => {
    faults.active = false;
    world.trace.say('FAULT', 'The storm is over.');
  });
  for (const [name, blow] of Object.entries(BLOWS)) {
    if (!random.chance(name === 'long broker outage' ? 0.06 : 0.25)) continue;
    clock.after(random.between(0, random.pick([3000, length])), () => {
      faults.note(name);
      blow(world, mesh);
    });
  }
}
