export { gauge, OK, type Reading, type Sample } from './instruments.ts';
export { Metrics } from './metrics.ts';
export type { Execute, Step, Tracer } from './tracer.ts';
