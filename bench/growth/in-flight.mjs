// Many runs at once against a model that takes two seconds, with a slot for each.
import { inLab, repeat } from '../lib/lab.mjs';
import { peakMegabytes } from '../lib/processes.mjs';
import { atMost, FLAT } from '../lib/targets.mjs';

const LATENCY_MS = 2000;
const TOOL_CALLS = 4;
const MODEL_CALLS = TOOL_CALLS + 1;

export const unit = 'runs';
export const sizes = [500, 5000];
export const targets = {
  redeliveries: atMost(0),
  'repeated model calls': atMost(0),
  'ms a run, beyond the model': FLAT,
};

export const measure = (runs) =>
  inLab(async (open) => {
    const pawl = await open({ latency: LATENCY_MS, settings: { slots: { model: runs } } });
    const ms = await repeat(runs, runs, await pawl.agent(TOOL_CALLS));
    return {
      redeliveries: await pawl.metric('pawl_redeliveries_total'),
      'repeated model calls': (await pawl.modelCalls()) - MODEL_CALLS * runs,
      'seconds until all end': ms / 1000,
      // All runs wait for the model together. Shared among few, that wait would hide a cost that grows.
      'ms a run, beyond the model': (ms - MODEL_CALLS * LATENCY_MS) / runs,
      'largest service, MB': Math.max(...pawl.members.map(({ pid }) => peakMegabytes(pid))),
    };
  });
