import type { QueueName } from '@pawl/broker';
import { PROVIDERS, type Outcome, type Run } from '@pawl/kernel';
import type { Provider } from '@pawl/llm';
import type { CallJob } from '@pawl/protocol';
import type { Core } from '../core.ts';
import { LiveText } from '../live-text.ts';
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
    const { request } = modelCallOf(run, call.effectId);
    const earlier = await transcriptBefore(this.core.runs, run);
    const messages = [...earlier, ...request.messages];
    const live = new LiveText(this.core, run.start, call);
    const onText = this.core.settings.liveText ? (text: string) => live.add(text) : undefined;
    try {
      return await this.provider.generate({ ...request, messages }, { ...permit, onText });
    } finally {
      live.flush();
    }
  }
}
