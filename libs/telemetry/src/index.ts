export { gauge, OK, type Reading, type Sample } from './instruments.ts';
export { Metrics } from './metrics.ts';
