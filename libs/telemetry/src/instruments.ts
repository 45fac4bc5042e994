/** One line of a scrape. */
export interface Sample {
  /** What follows the metric's name, such as `_bucket`. */
  readonly suffix?: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly value: number;
}

/** A metric as it stands at one moment. */
export interface Reading {
  readonly name: string;
  readonly help: string;
  readonly type: 'counter' | 'gauge' | 'histogram';
  readonly samples: readonly Sample[];
}

interface Series {
  samples(labels: Sample['labels']): Sample[];
}

/** The `code` of a success. It is never crowded out, or successes would count as errors. */
export const OK = 'ok';

/** Stands for every value of a label that is past the cap, or is no fit for a label. */
const OTHER = 'other';
const MOST_VALUES = 100;
const FIT = /^[ -~]{0,200}$/;

export class Total implements Series {
  private value = 0;

  add(amount = 1): void {
    this.value += amount;
  }

  samples(labels: Sample['labels']): Sample[] {
    return [{ labels, value: this.value }];
  }
}

export class Level implements Series {
  private value = 0;

  set(value: number): void {
    this.value = value;
  }

  samples(labels: Sample['labels']): Sample[] {
    return [{ labels, value: this.value }];
  }
}

export class Distribution implements Series {
  private readonly buckets: { readonly bound: number; count: number }[];
  private sum = 0;

  constructor(bounds: readonly number[]) {
    this.buckets = [...bounds, Infinity].map((bound) => ({ bound, count: 0 }));
  }

  /** A negative value, which only clocks that disagree can give, counts as 0. */
  observe(value: number): void {
    this.sum += Math.max(value, 0);
    const bucket = this.buckets.find(({ bound }) => value <= bound);
    if (bucket) bucket.count++;
  }

  samples(labels: Sample['labels']): Sample[] {
    let total = 0;
    const buckets = this.buckets.map(({ bound, count }) => ({
      suffix: '_bucket',
      labels: { ...labels, le: bound === Infinity ? '+Inf' : String(bound) },
      value: (total += count),
    }));
    return [
      ...buckets,
      { suffix: '_sum', labels, value: this.sum },
      { suffix: '_count', labels, value: total },
    ];
  }
}

/** One level for each label, so that finding a series builds no key. */
class Branch<S> {
  series?: S;
  readonly below = new Map<string, Branch<S>>();

  /** The cap is each branch's own, so a tool that invents codes spoils only its queue's figures. */
  to(value: string): Branch<S> {
    const known = this.below.get(value);
    if (known) return known;
    const admitted = value === OTHER || value === OK || (this.below.size < MOST_VALUES && FIT.test(value));
    if (!admitted) return this.to(OTHER);
    const branch = new Branch<S>();
    this.below.set(value, branch);
    return branch;
  }
}

/** The series of one name. Their number is bounded whatever values it is given. */
export class Metric<S extends Series, Labels extends readonly string[]> {
  private readonly root = new Branch<S>();

  constructor(
    private readonly about: Omit<Reading, 'samples'>,
    private readonly labels: Labels,
    private readonly create: () => S,
  ) {
    if (labels.length === 0) this.root.series = create();
  }

  /** Takes the values in the order of the labels. */
  of(...values: { [Index in keyof Labels]: string }): S {
    let branch = this.root;
    for (const value of values) branch = branch.to(value);
    return (branch.series ??= this.create());
  }

  read(): Reading {
    return { ...this.about, samples: samplesOf(this.root, this.labels, {}) };
  }
}

function samplesOf(
  { series, below }: Branch<Series>,
  [name, ...rest]: readonly string[],
  labels: Sample['labels'],
): Sample[] {
  if (name === undefined) return series?.samples(labels) ?? [];
  return [...below].flatMap(([value, branch]) => samplesOf(branch, rest, { ...labels, [name]: value }));
}

export function counter<const Labels extends readonly string[]>(
  name: string,
  labels: Labels,
  help: string,
): Metric<Total, Labels> {
  return new Metric({ name, help, type: 'counter' }, labels, () => new Total());
}

/** A gauge that is set by whoever knows its value. */
export function level(name: string, help: string): Metric<Level, []> {
  return new Metric({ name, help, type: 'gauge' }, [], () => new Level());
}

export function histogram<const Labels extends readonly string[]>(
  name: string,
  labels: Labels,
  bounds: readonly number[],
  help: string,
): Metric<Distribution, Labels> {
  return new Metric({ name, help, type: 'histogram' }, labels, () => new Distribution(bounds));
}

/** A gauge is read when it is scraped, so nothing records it. */
export function gauge(name: string, help: string, samples: number | readonly Sample[]): Reading {
  return {
    name,
    help,
    type: 'gauge',
    samples: typeof samples === 'number' ? [{ labels: {}, value: samples }] : samples,
  };
}
