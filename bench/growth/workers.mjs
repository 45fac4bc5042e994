// A slow model and few slots, so that only more model workers can help.
import { inLab, repeat } from '../lib/lab.mjs';

const RUNS = 128;

export const unit = 'model workers';
export const sizes = [1, 4];
export const targets = { 'runs/s': { text: 'grows >= 3.6x', isMet: ([one, four]) => four >= 3.6 * one } };

export const measure = (workers) =>
  inLab(async (open) => {
    const processes = ['gateway reducer tool timer inbox', ...Array(workers).fill('model')];
    const pawl = await open({ processes, latency: 500, settings: { slots: { model: 8 } } });
    await repeat(8 * workers, 8 * workers, await pawl.agent(1));
    return { 'runs/s': (1000 * RUNS) / (await repeat(RUNS, RUNS, await pawl.agent(4))) };
  });
