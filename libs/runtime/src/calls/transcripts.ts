import { historyOf, portable } from '@pawl/agent';
import {
  findPending,
  isAgentRun,
  modelIndexOf,
  PawlError,
  type Message,
  type ModelCall,
  type Run,
} from '@pawl/kernel';
import { weigh } from '@pawl/protocol';
import { LRUCache } from 'lru-cache';
import type { Conversations } from '../runs/conversations.ts';
import { MACHINES } from '../runs/machines.ts';
import type { Runs } from '../runs/runs.ts';

const MOST_CONVERSATIONS = 10_000;
const MOST_WEIGHT = 64 * 1024 * 1024;
/** The last compaction is seldom far back, so fewer runs are loaded ahead at first. */
const FIRST_RUNS_AT_ONCE = 32;
const RUNS_AT_ONCE = 256;

/** What one finished run adds to a transcript. */
interface Part {
  /** All that the run's requests held before their messages, as text that can be compared. */
  readonly preamble: string;
  readonly messages: readonly Message[];
  readonly weight: number;
}

/** What a pending call asks, of the model that has it now. */
export function modelCallOf(run: Run, effectId = ''): ModelCall {
  const call = MACHINES[run.start.type].modelCall(run.state, effectId);
  const { fallbacks } = call.request.target;
  const effect = fallbacks && findPending(run, effectId);
  const target = effect && fallbacks[modelIndexOf(effect) - 1];
  return target ? { ...call, request: { ...call.request, target } } : call;
}

/** Puts together what the earlier runs of a conversation said. A new run costs one read, however many came before it. */
export class Transcripts {
  /** What came before the latest run of each conversation, by that run's id. An id can expire and be used again. */
  private readonly cache = new LRUCache<string, { createdAt: number; parts: readonly Part[] }>({
    max: MOST_CONVERSATIONS,
    maxSize: MOST_WEIGHT,
    // A transcript too heavy for the cache would be read whole for every call.
    sizeCalculation: ({ parts }) =>
      Math.min(
        parts.reduce((sum, { weight }) => sum + weight, 1),
        MOST_WEIGHT / 8,
      ),
  });

  constructor(
    private readonly runs: Pick<Runs, 'load'>,
    private readonly conversations: Pick<Conversations, 'pastRuns'>,
  ) {}

  /**
   * The transcript of the finished runs before this one, from their last compaction on. Throws `RUN_NOT_FOUND` if one
   * is gone. Turns from before the last change of model, instruction or tools lose the provider's own form.
   */
  async before(run: Run): Promise<Message[]> {
    if (!isAgentRun(run.start.type) || historyOf(run).continues === undefined) return [];
    const parts = this.cached(run) ?? (await this.loadParts(run));
    const preamble = preambleOf(run);
    const lastChanged = parts.findLastIndex((part) => part.preamble !== preamble);
    return parts.flatMap(({ messages }, index) => (index <= lastChanged ? messages.map(portable) : messages));
  }

  /**
   * The runs before this one, latest first. Throws `RUN_NOT_FOUND` at one that is gone. Each names only the one
   * before it, but the conversation lists them all, so they are loaded ahead, as far as one that `isLast`.
   */
  async *earlierRuns(run: Run, isLast: (id: string) => boolean = () => false): AsyncGenerator<Run> {
    const { conversationId } = run.start;
    let past: string[] | undefined;
    let ahead = new Map<string, Run | undefined>();
    for (let later = run, id = historyOf(run).continues; id !== undefined; id = historyOf(later).continues) {
      if (later !== run && conversationId !== undefined && !ahead.has(id)) {
        const count = past ? RUNS_AT_ONCE : FIRST_RUNS_AT_ONCE;
        past ??= await this.conversations.pastRuns(conversationId);
        const end = past.lastIndexOf(id) + 1;
        const ids = past.slice(Math.max(end - count, 0), end);
        ahead = await this.loadAll(ids.slice(Math.max(ids.findLastIndex(isLast), 0)));
      }
      const earlier = ahead.get(id) ?? (await this.runs.load(id));
      if (!earlier)
        throw new PawlError('RUN_NOT_FOUND', `The conversation continues run ${id}, whose journal is gone.`);
      yield earlier;
      later = earlier;
    }
  }

  /** Goes back from run to run, as far as the first one, one that was compacted, or one whose past is cached. */
  private async loadParts(run: Run): Promise<readonly Part[]> {
    const missing: Run[] = [];
    let known: readonly Part[] | undefined;
    for await (const earlier of this.earlierRuns(run, (id) => this.cache.has(id))) {
      missing.push(earlier);
      known = modelCallOf(earlier).continues === undefined ? [] : this.cached(earlier);
      this.cache.delete(earlier.start.id);
      if (known) break;
    }

    const parts = [...(known ?? [])];
    for (const earlier of missing.reverse()) parts.push(partOf(earlier, parts.at(-1)));
    this.cache.set(run.start.id, { createdAt: run.createdAt, parts });
    return parts;
  }

  /** A run that never had its turn is no part of the transcript. One that is needed is loaded again, and fails then. */
  private async loadAll(ids: readonly string[]): Promise<Map<string, Run | undefined>> {
    const load = (id: string): Promise<Run | undefined> => this.runs.load(id).catch(() => undefined);
    return new Map(await Promise.all(ids.map(async (id) => [id, await load(id)] as const)));
  }

  private cached({ start, createdAt }: Run): readonly Part[] | undefined {
    const entry = this.cache.get(start.id);
    return entry?.createdAt === createdAt ? entry.parts : undefined;
  }
}

/** Runs with the same preamble share one copy of it. */
function partOf(run: Run, previous: Part | undefined): Part {
  const { messages } = modelCallOf(run).request;
  const preamble = preambleOf(run);
  return preamble === previous?.preamble
    ? { preamble: previous.preamble, messages, weight: weigh(messages) }
    : { preamble, messages, weight: weigh(messages) + preamble.length };
}

function preambleOf(run: Run): string {
  const { target, system, tools } = modelCallOf(run).request;
  return JSON.stringify([target, system, tools]);
}
