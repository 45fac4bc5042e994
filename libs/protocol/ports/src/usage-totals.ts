import type { Usage } from '@pawl/kernel';
import type { Listing } from './listings.ts';

/** Whole numbers, so that a total is exact again once a run is taken out of it. The order is stored. */
export const USAGE_FIGURES = ['runs', 'input', 'output', 'billionths', 'priced', 'estimated'] as const;

/** `billionths` is the cost. `priced` counts the runs that have a cost, and `estimated` those with an estimate. */
export type UsageFigures = Readonly<Record<(typeof USAGE_FIGURES)[number], number>>;

/** What the runs of one day used that have one value for a search key. A total of no runs is not kept. */
export interface UsageTotal extends UsageFigures {
  /** `<key> <value as JSON, or null> <date>`. */
  readonly bucket: string;
}

/** The totals whose buckets lie strictly between two texts, in the order of their UTF-8 bytes. */
export interface UsageRange {
  readonly after: string;
  readonly before: string;
  readonly limit: number;
}

const BILLION = 1e9;

/** What a listing adds to the totals. A child adds nothing, since its root's usage includes its own. */
export function usageTotalsOf({ run, searchKeys = [], sharedUsage }: Listing): UsageTotal[] {
  if (run.parentId !== undefined) return [];
  const [all, shared] = [figuresOf(run.usage), sharedUsage && figuresOf(sharedUsage)];
  const own = {
    ...all,
    input: all.input - (shared?.input ?? 0),
    output: all.output - (shared?.output ?? 0),
    billionths: all.billionths - (shared?.billionths ?? 0),
  };
  if (own.input === 0 && own.output === 0 && own.billionths === 0) return [];
  const values = new Map(Object.entries(run.context ?? {}));
  const [date = ''] = run.createdAt.split('T');
  return searchKeys.map((key) => ({
    bucket: `${key} ${JSON.stringify(values.get(key) ?? null)} ${date}`,
    ...own,
  }));
}

export function readBucket(bucket: string): { value: string | null; date: string } {
  const [first, last] = [bucket.indexOf(' '), bucket.lastIndexOf(' ')];
  return { value: JSON.parse(bucket.slice(first + 1, last)) as string | null, date: bucket.slice(last + 1) };
}

/** Bounds that enclose the buckets of a key, or of one value of it. `!` is the character after a space. */
export function bucketsOf(key: string, value?: string | null): Omit<UsageRange, 'limit'> {
  const prefix = value === undefined ? key : `${key} ${JSON.stringify(value)}`;
  return { after: `${prefix} `, before: `${prefix}!` };
}

export function sumUsage(totals: readonly UsageFigures[]): { runs: number; usage: Usage } {
  const sum = (figure: keyof UsageFigures): number => totals.reduce((all, each) => all + each[figure], 0);
  return {
    runs: sum('runs'),
    usage: {
      inputTokens: sum('input'),
      outputTokens: sum('output'),
      ...(sum('priced') > 0 && { cost: sum('billionths') / BILLION }),
      ...(sum('estimated') > 0 && { estimated: true }),
    },
  };
}

function figuresOf({ inputTokens, outputTokens, cost, estimated }: Usage): UsageFigures {
  return {
    runs: 1,
    input: Math.round(inputTokens),
    output: Math.round(outputTokens),
    billionths: Math.round((cost ?? 0) * BILLION),
    priced: Number(cost !== undefined),
    estimated: Number(estimated === true),
  };
}
