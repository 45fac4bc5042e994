// Runs at the mesh's full rate, with a retention so short that runs expire as fast as they are made.
import { setTimeout as sleep } from 'node:timers/promises';
import { inLab } from '../lib/lab.mjs';
import { residentMegabytes } from '../lib/processes.mjs';
import { atMost } from '../lib/targets.mjs';

const LANES = 64;
const RETENTION_SECONDS = 30;
const SAMPLE_MS = 5000;

export const unit = 'minutes';
export const sizes = [30];
export const targets = {
  'services, last third over middle': atMost(1.1),
  'NATS and Redis, last third over middle': atMost(1.1),
  'stored, last third over middle': atMost(1.1),
};

export const measure = (minutes) =>
  inLab(async (open) => {
    const pawl = await open({ settings: { streams: { retentionDays: RETENTION_SECONDS / 86_400 } } });
    const run = await pawl.agent(4);
    const endsAt = performance.now() + minutes * 60_000;
    const isOn = () => performance.now() < endsAt;
    let runs = 0;
    const load = Array.from({ length: LANES }, async () => {
      for (; isOn(); runs++) await run();
    });

    const samples = [];
    const megabytes = (members) => members.reduce((sum, { pid }) => sum + residentMegabytes(pid), 0);
    const sample = async () => {
      while (isOn()) {
        await sleep(SAMPLE_MS);
        const stored = (await pawl.storedBytes()) / 1e6;
        samples.push({
          services: megabytes(pawl.members),
          'NATS and Redis': megabytes(pawl.servers),
          stored,
        });
      }
    };
    await Promise.all([...load, sample()]);

    // The first third is left out, since heaps and tombstones take minutes to reach their level.
    const third = Math.floor(samples.length / 3);
    const mean = (part, name) => part.reduce((sum, each) => sum + each[name], 0) / part.length;
    const figures = Object.keys(samples[0]).flatMap((name) => {
      const [middle, last] = [samples.slice(-2 * third, -third), samples.slice(-third)].map((part) =>
        mean(part, name),
      );
      return [
        [`${name}, MB`, last],
        [`${name}, last third over middle`, last / middle],
      ];
    });
    return { runs, 'runs a second': runs / minutes / 60, ...Object.fromEntries(figures) };
  });
