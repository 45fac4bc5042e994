// Many runs at once against a model that takes two seconds, with a slot for each.
import { inLab, repeat } from '../lib/lab.mjs';
import { peakMegabytes } from '../lib/processes.mjs';
import { atMost } from '../lib/targets.mjs';

export const unit = 'runs';
export const sizes = [500, 5000];
export const targets = { redeliveries: atMost(0), 'repeated model calls': atMost(0) };

export const measure = (runs) =>
  inLab(async (open) => {
    const pawl = await open({ latency: 2000, settings: { slots: { model: runs } } });
    const ms = await repeat(runs, runs, await pawl.agent(4));
    return {
      redeliveries: await pawl.metric('pawl_redeliveries_total'),
      'repeated model calls': (await pawl.modelCalls()) - 5 * runs,
      'seconds until all end': ms / 1000,
      'largest service, MB': Math.max(...pawl.members.map(({ pid }) => peakMegabytes(pid))),
    };
  });
