import type { Toolbox, ToolServer } from '@pawl/connectors';
import { ModelExecutor } from '@pawl/model-worker-service';
import { decodeReducerJob } from '@pawl/protocol';
import type { Provider } from '@pawl/providers';
import { attemptKey, Worker, type CallReporter } from '@pawl/runtime';
import { ToolExecutor } from '@pawl/tool-worker-service';
import pLimit, { type LimitFunction } from 'p-limit';
import type { DbosCore } from './core.ts';
import { countDelivery } from './store/deliveries.ts';
import type { Errand } from './store/journal.ts';

/** What a process calls out to. */
export interface Callees {
  readonly provider: Provider;
  readonly toolbox: Toolbox;
  readonly servers: readonly ToolServer[];
}

/** Makes calls with the workers of the other hosts. A result becomes a step's output, where they would queue it. */
export class Calls {
  private readonly tools: ToolExecutor;
  private readonly pools: Record<'model' | 'tool', { worker: Worker; limit: LimitFunction }>;
  /** By the key of their call. */
  private readonly results = new Map<string, Uint8Array>();

  constructor(
    private readonly core: DbosCore,
    { provider, toolbox, servers }: Callees,
  ) {
    // No result reaches the journal before its step has recorded it.
    const reporter: CallReporter = {
      hasQueuedResult: () => Promise.resolve(false),
      claim: (attempt, by) => core.reducer.claim(attempt, by),
      report: async (attempt, outcome) => {
        this.results.set(attemptKey(attempt), (await core.jobs.settle(attempt, outcome)).body);
      },
    };
    const pool = (executor: ModelExecutor | ToolExecutor): { worker: Worker; limit: LimitFunction } => ({
      worker: new Worker(core, executor, { reporter }),
      limit: pLimit(executor.slots),
    });
    this.tools = new ToolExecutor(core, toolbox, servers);
    this.pools = { model: pool(new ModelExecutor(core, provider)), tool: pool(this.tools) };
  }

  announce(): Promise<void> {
    return this.tools.announce();
  }

  /** Hears of aborts, and follows the MCP servers, until the signal aborts. */
  async attend(signal: AbortSignal): Promise<void> {
    const watches = Object.values(this.pools).map(({ worker }) => worker.watchAborts(signal));
    await Promise.all([...watches, this.tools.attendServers(signal)]);
    await this.tools.closeServers();
  }

  /** Gives the input that reports the call, as JSON. No call begins after `draining`, and `stopping` aborts it. */
  async make(
    { queue, key, body }: Errand,
    draining: AbortSignal,
    stopping: AbortSignal,
  ): Promise<string | undefined> {
    const { worker, limit } = this.pools[queue.startsWith('model.') ? 'model' : 'tool'];
    // An outage can interrupt the step after its call has given a result. The next try reports that one.
    if (!this.results.has(key)) {
      await limit(async () => {
        draining.throwIfAborted();
        const deliveries = await countDelivery(this.core.database, key);
        await worker.handle({ body: Buffer.from(body, 'base64'), deliveries }, stopping);
      });
    }
    const result = this.results.get(key);
    const output = result && JSON.stringify((await decodeReducerJob(this.core.values, result)).input);
    this.results.delete(key);
    return output;
  }
}
