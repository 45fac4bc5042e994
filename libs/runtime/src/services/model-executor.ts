import type { QueueName } from '@pawl/broker';
import { PROVIDERS, type ModelRequest, type Outcome, type Run } from '@pawl/kernel';
import type { Provider } from '@pawl/llm';
import type { CallJob } from '@pawl/protocol';
import type { Core } from '../core.ts';
import { LiveText } from '../live-text.ts';
import { estimateTokens, type Demand } from '../quotas/quota.ts';
import { modelCallOf, transcriptBefore } from '../transcripts.ts';
import type { Executor, Permit } from './worker.ts';

/** Builds a model's request from the journal, and makes one provider call with it. */
export class ModelExecutor implements Executor {
  readonly queues: QueueName[];
  readonly slots: number;

  constructor(
    private readonly core: Pick<Core, 'runs' | 'settings' | 'broker' | 'callers' | 'clock'>,
    private readonly provider: Provider,
    served: readonly string[] = PROVIDERS,
  ) {
    this.queues = served.map((name) => `model.${name}` as const);
    this.slots = core.settings.slots.model;
  }

  async execute(call: CallJob, run: Run, permit: Permit): Promise<Outcome<unknown>> {
    const request = await this.whole(modelCallOf(run, call.effectId).request, run);
    const live = new LiveText(this.core, run.start, call);
    const onText = this.core.settings.liveText ? (text: string) => live.add(text) : undefined;
    try {
      return await this.provider.generate(request, { ...permit, onText });
    } finally {
      live.flush();
    }
  }

  demandOf(call: CallJob, run: Run): Demand {
    const { request } = modelCallOf(run, call.effectId);
    return { target: request.target, tokens: async () => estimateTokens(await this.whole(request, run)) };
  }

  private async whole(request: ModelRequest, run: Run): Promise<ModelRequest> {
    return { ...request, messages: [...(await transcriptBefore(this.core.runs, run)), ...request.messages] };
  }
}
