import { iso } from '@pawl/kernel';
import { DAY_MS } from './fill.ts';

const WARM_UP = 4;
const ROUNDS = 21;

export interface Measurement {
  readonly list: string;
  readonly items: number;
  /** Medians. */
  readonly smallMs: number;
  readonly largeMs: number;
}

/** What the console asks for. `cursor=NEXT` stands for the second page. */
function lists(now: number): Record<string, string> {
  const week = iso(now - 7 * DAY_MS);
  return {
    runs: 'runs',
    'runs, second page': 'runs?cursor=NEXT',
    'runs by status': 'runs?status=waiting',
    'runs with an incident': 'runs?incident=true',
    'runs by ref': 'runs?ref=agent3',
    'runs by code': 'runs?code=LLM_ERROR',
    'runs by starter': 'runs?startedBy=caller5',
    'runs by conversation': 'runs?conversationId=conversation-7',
    'runs by status, ref and time': `runs?status=completed&ref=agent3&since=${week}`,
    'runs by status and conversation': 'runs?status=completed&conversationId=conversation-7',
    'runs by status and ref, none': 'runs?status=failed&ref=steady',
    'runs by status and version, none': 'runs?status=failed&ref=steady@1',
    'runs by status and starter, none': 'runs?status=failed&startedBy=careful',
    'runs by status and code, none': 'runs?status=completed&code=LLM_ERROR',
    'runs by incident and ref, none': 'runs?incident=true&ref=clerk',
    'runs by tenant': 'runs?context.tenant=tenant5',
    'runs by tenant, second page': 'runs?context.tenant=calm&cursor=NEXT',
    'runs by tenant and status': 'runs?context.tenant=calm&status=completed',
    'runs by tenant and status, none': 'runs?context.tenant=calm&status=failed',
    'runs by search key': 'runs?context.customer=c-7',
    'runs by tenant and search key': 'runs?context.tenant=calm&context.customer=c-7',
    'usage by tenant': 'usage',
    'usage of a search key': 'usage?context.customer=c-7',
    tasks: 'tasks',
    'tasks, second page': 'tasks?cursor=NEXT',
    'tasks by group': 'tasks?group=group2',
    'tasks by group and age': `tasks?group=group2&since=${week}`,
    'tasks older than a week': `tasks?until=${week}`,
    'tasks by run': 'tasks?runId=run-70',
  };
}

/** Asks the two gateways in turn, so that whatever else the machine does weighs on both. */
export async function measure(
  small: string,
  large: string,
  now: number,
  limit: number,
): Promise<Measurement[]> {
  const measurements: Measurement[] = [];
  for (const [list, path] of Object.entries(lists(now))) {
    const page = `/v1/${path}${path.includes('?') ? '&' : '?'}limit=${limit}`;
    const [few, many] = [await sample(small + page), await sample(large + page)];
    if (few.items !== many.items || (few.items === 0) !== list.endsWith('none')) {
      throw new Error(`"${list}" gave pages of ${few.items} and ${many.items} items.`);
    }
    for (let round = -WARM_UP; round < ROUNDS; round++) {
      for (const { url, times } of round % 2 === 0 ? [few, many] : [many, few]) {
        const began = performance.now();
        await get(url);
        if (round >= 0) times.push(performance.now() - began);
      }
    }
    measurements.push({ list, items: few.items, smallMs: median(few.times), largeMs: median(many.times) });
  }
  return measurements;
}

async function sample(address: string): Promise<{ url: string; items: number; times: number[] }> {
  const first = address.replace('cursor=NEXT&', '');
  const { next } = await get(first);
  const url = address.replace('NEXT', encodeURIComponent(next ?? ''));
  return { url, items: (await get(url)).items.length, times: [] };
}

async function get(url: string): Promise<{ items: unknown[]; next: string | null }> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${await response.text()}`);
  return (await response.json()) as { items: unknown[]; next: string | null };
}

function median(times: readonly number[]): number {
  return times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)] ?? NaN;
}
