import { Counter, Gauge, Histogram } from 'prom-client';

/** A metric of prom-client that is in no registry. Each scrape gathers its own, so a process can hold several cores. */
export type Reading = Counter | Gauge | Histogram;

/** One series of a gauge. */
export interface Sample {
  readonly labels: Readonly<Record<string, string>>;
  readonly value: number;
}

/** The `code` of a success. It is never crowded out, or successes would count as errors. */
export const OK = 'ok';

/** Replaces a label's value that is past the cap, too long, or not printable ASCII. */
const OTHER = 'other';
const MOST_VALUES = 100;
const USABLE_VALUE = /^[ -~]{0,200}$/;

/** The label values that are in use, with one level for each label. */
class LabelTree<Series> {
  series?: Series;
  private readonly children = new Map<string, LabelTree<Series>>();

  constructor(readonly values: readonly string[] = []) {}

  /** Each node has its own cap, so a tool that invents codes spoils only its queue's figures. */
  child(value: string): LabelTree<Series> {
    const known = this.children.get(value);
    if (known) return known;
    const admitted =
      value === OTHER || value === OK || (this.children.size < MOST_VALUES && USABLE_VALUE.test(value));
    if (!admitted) return this.child(OTHER);
    const child = new LabelTree<Series>([...this.values, value]);
    this.children.set(value, child);
    return child;
  }
}

/** A metric whose number of series is bounded, whatever label values callers, models and tools bring. */
export class BoundedMetric<Series, Labels extends readonly string[]> {
  private readonly root = new LabelTree<Series>();

  constructor(
    readonly name: string,
    readonly labelNames: Labels,
    readonly reading: Reading,
    private readonly createSeries: (values: readonly string[]) => Series,
  ) {}

  /** Takes the values in the order of the labels. */
  of(...values: { [Index in keyof Labels]: string }): Series {
    let node = this.root;
    for (const value of values) node = node.child(value);
    return (node.series ??= this.createSeries(node.values));
  }
}

export function counter<const Labels extends readonly string[]>(
  name: string,
  labelNames: Labels,
  help: string,
): BoundedMetric<{ add(amount?: number): void }, Labels> {
  const metric = new Counter<string>({ name, help, labelNames, registers: [] });
  return new BoundedMetric(name, labelNames, metric, (values) => {
    const series = metric.labels(...values);
    // A series is listed only once it has been written to.
    series.inc(0);
    return { add: (amount?: number) => series.inc(amount) };
  });
}

/** A negative value, which only clocks that disagree can give, counts as 0. */
export function histogram<const Labels extends readonly string[]>(
  name: string,
  labelNames: Labels,
  bounds: readonly number[],
  help: string,
): BoundedMetric<{ observe(value: number): void }, Labels> {
  const metric = new Histogram<string>({ name, help, labelNames, buckets: [...bounds], registers: [] });
  return new BoundedMetric(name, labelNames, metric, (values) => {
    const series = metric.labels(...values);
    return { observe: (value: number) => series.observe(Math.max(value, 0)) };
  });
}

/** A gauge that is set by whoever knows its value. */
export function level(name: string, help: string): BoundedMetric<{ set(value: number): void }, []> {
  const metric = new Gauge({ name, help, registers: [] });
  return new BoundedMetric(name, [], metric, () => metric);
}

/** A gauge for one scrape, with values that were just read. */
export function gauge(name: string, help: string, values: number | readonly Sample[]): Reading {
  const samples = typeof values === 'number' ? [{ labels: {}, value: values }] : values;
  const labelNames = [...new Set(samples.flatMap(({ labels }) => Object.keys(labels)))];
  const metric = new Gauge({ name, help, labelNames, registers: [] });
  // prom-client starts a gauge without labels at 0, which would be wrong for one without samples.
  metric.remove({});
  for (const { labels, value } of samples) metric.set(labels, value);
  return metric;
}
