import type { Reading } from '@pawl/telemetry';
import { collectDefaultMetrics, Registry } from 'prom-client';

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
    const scrape = Registry.merge([this.node]);
    for (const reading of readings) scrape.registerMetric(reading);
    return scrape.metrics();
  }
}
