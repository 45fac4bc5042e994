import { createToolbox, ToolError, type CallContext, type Connector, type Toolbox } from '@pawl/connectors';
import {
  type EffectAddress,
  type Failure,
  type Message,
  type ModelResponse,
  type Outcome,
  type ToolCall,
} from '@pawl/kernel';
import { sleep } from '@pawl/ports';
import type { Provider } from '@pawl/providers';
import { attemptIn } from '../audit/evidence.ts';
import type { Witness } from '../audit/witness.ts';
import type { Process } from '../engine/process.ts';
import { answerOf, ONCE_ONLY_TOOLS, padded, resultOf, type Scripts, type Step } from './scripts.ts';

export const TOOL_ERROR = 'NO_STOCK';

const INPUT = { type: 'object', properties: { label: { type: 'string' } }, required: ['label'] };
const USAGE = { inputTokens: 10, outputTokens: 5 };
const NEVER = new Promise<never>(() => undefined);

/** The model and the tools. They follow the scripts, and tell the witness of every call that reaches them. */
export class Outside {
  private readonly counts = new Map<string, number>();

  constructor(
    private readonly scripts: Scripts,
    private readonly witness: Witness,
  ) {}

  provider(process: Process, { runId, effectId }: EffectAddress): Provider {
    return {
      generate: async ({ messages }, { signal, confirm }) => {
        await confirm?.();
        signal.throwIfAborted();
        const { label, turn, earlier, own } = placeIn(messages);
        const script = this.scripts.script(label);
        const tick = this.witness.tick();
        this.witness.modelCalls.push({
          tick,
          process: process.name,
          runId,
          effectId,
          turn,
          earlier,
        });

        const faulty = turn === 0 && this.count(`${runId}.${effectId}`) <= script.faults;
        await sleep(process, script.takesMs, signal);
        signal.throwIfAborted();
        if (faulty)
          return { ok: false, error: modelError('rate_limited'), retry: 'transient', retryAfterMs: 400 };
        const steps = script.turns[turn];
        if (steps) return respondWith('', steps.map(callFor));
        if (script.refuses) return { ok: false, error: modelError('refused') };
        return respondWith(answerOf(script, resultsIn(own)), []);
      },
    };
  }

  toolbox(process: Process): Toolbox {
    const connector = (namespace: string, names: string[]): Connector => {
      const operations = names.map((name) => {
        const run = ({ label }: Record<string, unknown>, call: CallContext): Promise<string> =>
          this.run(process, this.scripts.step(label), call);
        const repeatable = !ONCE_ONLY_TOOLS.includes(`${namespace}:${name}`);
        return [name, { description: name, input: INPUT, repeatable, run }] as const;
      });
      return { namespace, operations: Object.fromEntries(operations) };
    };
    return createToolbox([connector('shop', ['look', 'pay']), connector('post', ['send', 'wire'])]);
  }

  private async run(
    process: Process,
    step: Step,
    { runId, idempotencyKey, signal }: CallContext,
  ): Promise<string> {
    if (!process.alive) return NEVER;
    const { label, effectId = attemptIn(idempotencyKey).effectId } = step;
    const tick = this.witness.tick();
    this.witness.toolCalls.push({ tick, process: process.name, runId, effectId, label, idempotencyKey });

    const count = this.count(`${runId}.${effectId}`);
    if (count <= step.kills) process.kill();
    await sleep(process, step.takesMs, signal);
    if (count <= step.faults) throw new Error('The shop is busy.');
    if (step.fails) throw new ToolError(TOOL_ERROR, 'It is sold out.');
    return resultOf(step);
  }

  private count(call: string): number {
    const count = (this.counts.get(call) ?? 0) + 1;
    this.counts.set(call, count);
    return count;
  }
}

function callFor({ tool, label, child, item }: Step): ToolCall {
  if (item !== undefined) return { name: `case__${item}`, args: { label } };
  return { name: tool.replace(':', '__'), args: child ? { prompt: padded(label, child) } : { label } };
}

/** Where a run is in its script. Its prompt is the script's label, and `earlier` are those of its conversation. */
export function placeIn(messages: readonly Message[]): {
  label: string;
  turn: number;
  earlier: string[];
  own: Message[];
} {
  const earlier = messages.flatMap((message) => (message.role === 'user' ? [labelIn(message.text)] : []));
  const own = messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
  const label = earlier.pop() ?? '';
  return { label, turn: own.filter(({ role }) => role === 'assistant').length, earlier, own };
}

/** A prompt that the model refused is cut for later runs, with a note on a line of its own. */
function labelIn(prompt: string): string {
  return prompt.replace(/\n\[cut: .*\]$/, '').trim();
}

export function respondWith(text: string, calls: ToolCall[]): Outcome<ModelResponse> {
  return { ok: true, usage: USAGE, value: { text, calls, raw: {}, finishReason: 'stop', usage: USAGE } };
}

function modelError(reason: string): Failure {
  return { code: 'LLM_ERROR', reason, message: 'As scripted.' };
}

/** An error is known by its code. */
function resultsIn(messages: readonly Message[]): string[] {
  return messages
    .flatMap((message) => (message.role === 'tool' ? message.results : []))
    .map(({ content, isError }) =>
      isError ? (JSON.parse(content) as { error: Failure }).error.code : content,
    );
}
