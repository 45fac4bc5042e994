import { PROVIDERS, type Message, type Outcome, type Question, type Run } from '@pawl/kernel';
import type { Provider } from '@pawl/llm';
import type { CallJob } from '@pawl/protocol';
import type { Core } from '../core.ts';
import { MACHINES } from '../machines.ts';
import type { Executor } from './worker.ts';

/** Builds a model's request from the journal, and makes one provider call with it. */
export class ModelExecutor implements Executor {
  readonly queues = PROVIDERS.map((provider) => `model.${provider}` as const);
  readonly slots: number;

  constructor(
    private readonly core: Pick<Core, 'runs' | 'settings'>,
    private readonly provider: Provider,
  ) {
    this.slots = core.settings.slots.model;
  }

  async execute({ effectId }: CallJob, run: Run, signal: AbortSignal): Promise<Outcome<unknown>> {
    const ask = (of: Run): Question => MACHINES[of.start.type].question(of.state, effectId);
    const { request, continues } = ask(run);

    const parts: (readonly Message[])[] = [request.messages];
    for (let id = continues; id !== undefined;) {
      const earlier = await this.core.runs.load(id);
      if (!earlier) {
        const message = `The conversation continues run ${id}, whose journal is gone.`;
        return { ok: false, error: { code: 'LLM_ERROR', reason: 'bad_request', message } };
      }
      const question = ask(earlier);
      parts.push(question.request.messages);
      id = question.continues;
    }
    return this.provider.generate({ ...request, messages: parts.reverse().flat() }, { signal });
  }
}
