import type { Reading } from '@pawl/telemetry';
import { AggregatorRegistry, collectDefaultMetrics, Registry } from 'prom-client';

/** The default of 10 ms is most of what an idle process does. */
const LAG_SAMPLE_MS = 100;

/** Writes readings in the text format of Prometheus, after Node's own figures. */
export class Exposition {
  private readonly node = new Registry();
  readonly contentType = this.node.contentType;

  constructor() {
    collectDefaultMetrics({ register: this.node, eventLoopMonitoringPrecision: LAG_SAMPLE_MS });
  }

  async write(readings: readonly Reading[]): Promise<string> {
    const metrics = readings.map(({ samples, ...about }) => ({
      ...about,
      aggregator: 'first',
      values: samples.map(({ suffix = '', ...sample }) => ({ ...sample, metricName: about.name + suffix })),
    }));
    // The one way in which prom-client takes figures that were counted elsewhere.
    return Registry.merge([this.node, AggregatorRegistry.aggregate([metrics])]).metrics();
  }
}
