import type { Toolbox, ToolServer } from '@pawl/connectors';
import { ModelExecutor } from '@pawl/model-worker-service';
import { countDelivery, type OutboxRow } from '@pawl/postgres';
import { decodeReducerJob } from '@pawl/protocol';
import type { Provider } from '@pawl/providers';
import { attemptKey, Worker, type CallReporter } from '@pawl/runtime';
import { ToolExecutor } from '@pawl/tool-worker-service';
import pLimit, { type LimitFunction } from 'p-limit';
import type { DbosCore } from './core.ts';

/** What a process calls out to. */
export interface CallTargets {
  readonly provider: Provider;
  readonly toolbox: Toolbox;
  readonly servers: readonly ToolServer[];
}

/** Makes calls with the workers of the other hosts. Their result becomes the output of a step, and is not queued. */
export class Calls {
  private readonly tools: ToolExecutor;
  private readonly pools: Record<'model' | 'tool', { worker: Worker; limit: LimitFunction }>;
  /** The results that no step has returned yet, by the key of their call. */
  private readonly results = new Map<string, Uint8Array>();

  constructor(
    private readonly core: DbosCore,
    { provider, toolbox, servers }: CallTargets,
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

  registerTools(): Promise<void> {
    return this.tools.announce();
  }

  /** Aborts the calls that their runs give up on, and follows the MCP servers, until the signal aborts. */
  async watchAbortsAndServers(signal: AbortSignal): Promise<void> {
    const watches = Object.values(this.pools).map(({ worker }) => worker.watchAborts(signal));
    await Promise.all([...watches, this.tools.attendServers(signal)]);
    await this.tools.closeServers();
  }

  /**
   * Gives the input that reports the call, as JSON. No call begins after `draining`, and `stopping` aborts it.
   * `assertOwner` is awaited once the call has its slot, since the run may have been taken over while it waited.
   */
  async makeCall(
    { queue, key, body }: OutboxRow,
    draining: AbortSignal,
    stopping: AbortSignal,
    assertOwner: () => Promise<void>,
  ): Promise<string | undefined> {
    const { worker, limit } = this.pools[queue.startsWith('model.') ? 'model' : 'tool'];
    // An outage can interrupt the step after its call has given a result. The next try reports that one.
    if (!this.results.has(key)) {
      await limit(async () => {
        draining.throwIfAborted();
        const [deliveries] = await Promise.all([countDelivery(this.core.database, key), assertOwner()]);
        await worker.handle({ body: Buffer.from(body, 'base64'), deliveries }, stopping);
      });
    }
    const result = this.results.get(key);
    const output = result && JSON.stringify((await decodeReducerJob(this.core.values, result)).input);
    this.results.delete(key);
    return output;
  }
}
