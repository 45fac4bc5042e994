import { contextSettingsOf } from '@pawl/agent';
import {
  findPending,
  grantOf,
  isAgentRun,
  modelIndexOf,
  PROVIDERS,
  triesOf,
  type Fallback,
  type ModelCall,
  type Outcome,
  type Run,
} from '@pawl/kernel';
import type { QueueName } from '@pawl/ports';
import type { CallJob } from '@pawl/protocol';
import type { Provider } from '@pawl/providers';
import {
  CircuitBreaker,
  estimateTokens,
  LiveText,
  modelCallOf,
  type BaseCore,
  type Demand,
  type Executor,
  type Permit,
} from '@pawl/runtime';
import { askWithinWindow, type Ask } from './compaction/ask.ts';
import type { Context } from './compaction/plan.ts';
import { withOwnTurns } from './own-turns.ts';
import { boundPaidRetries, findSpentBudget } from './paid-retries.ts';
import { priced, priceOf, unpriced } from './prices.ts';
import { waitForCredit } from './spent-credit.ts';

/** One provider for all calls or, in a test, one for each. */
export type ProviderChoice = Provider | ((run: Run, call: CallJob) => Provider);

/** Builds a model's request from the journal, and asks for a turn. An agent's request may be compacted instead. */
export class ModelExecutor implements Executor {
  readonly queues: QueueName[];
  readonly slots: number;
  readonly breaker: CircuitBreaker;

  constructor(
    private readonly core: Pick<
      BaseCore,
      'transcripts' | 'settings' | 'store' | 'callers' | 'clock' | 'runs'
    >,
    private readonly provider: ProviderChoice,
    served: readonly string[] = PROVIDERS,
  ) {
    this.queues = served.map((name) => `model.${name}` as const);
    this.slots = core.settings.slots.model;
    this.breaker = new CircuitBreaker(core);
  }

  async execute(call: CallJob, run: Run, permit: Permit): Promise<Outcome<unknown>> {
    const modelCall = modelCallOf(run, call.effectId);
    const effect = findPending(run, call.effectId);
    const attempt = effect ? triesOf(effect) : call.attempt;
    const index = effect ? modelIndexOf(effect) : 0;
    const hasFallbacks = effect?.kind === 'model' && effect.models !== undefined;
    const spentBudget = attempt > 1 || index > 0 ? findSpentBudget(run, modelCall) : undefined;
    if (spentBudget) return spentBudget;
    const { request: own, maxCost = grantOf(run.start)?.maxCost } = modelCall;
    const price = priceOf(this.core.settings.prices, own.target);
    if (!price && maxCost !== undefined) return unpriced(own.target);
    const context = await this.contextOf(run, modelCall);
    const live = new LiveText(this.core, run.start, call);
    const onText = this.core.settings.liveText ? (text: string) => live.add(text) : undefined;
    const provider = typeof this.provider === 'function' ? this.provider(run, call) : this.provider;
    const ask: Ask = async (request, { isTurn }) => {
      const messages = hasFallbacks ? withOwnTurns(request.messages, index) : request.messages;
      const outcome = await provider.generate(
        { ...request, messages, cacheKey: run.ref },
        {
          ...permit,
          onText: isTurn ? onText : undefined,
          attempt,
        },
      );
      // The journal gets the cost and not the price, so a replay is the same whatever the prices are by then.
      return price && outcome.usage ? { ...outcome, usage: priced(outcome.usage, price) } : outcome;
    };
    try {
      const outcome = await (context ? askWithinWindow(context, ask) : ask(own, { isTurn: true }));
      if (!outcome.ok) return boundPaidRetries(await waitForCredit(this.core.runs, run, outcome), attempt);
      const fallback = { index, provider: own.target.provider, model: own.target.model };
      return index > 0 ? { ...outcome, value: { ...outcome.value, fallback } } : outcome;
    } finally {
      live.flush();
    }
  }

  demandOf(call: CallJob, run: Run): Demand {
    const modelCall = modelCallOf(run, call.effectId);
    return {
      target: modelCall.request.target,
      tokens: async () => estimateTokens(((await this.contextOf(run, modelCall)) ?? modelCall).request),
    };
  }

  /** An agent's request, with all of its conversation that the model is shown. A workflow's question has none. */
  private async contextOf(run: Run, { request, continues }: ModelCall): Promise<Context | undefined> {
    if (!isAgentRun(run.start.type)) return undefined;
    const earlier = continues === undefined ? [] : await this.core.transcripts.before(run);
    const settings = contextSettingsOf(run);
    return {
      ...settings,
      contextTokens: (request.target as Fallback).contextTokens ?? settings.contextTokens,
      promptIndex: earlier.length + settings.promptIndex,
      request: { ...request, messages: [...earlier, ...request.messages] },
    };
  }
}
