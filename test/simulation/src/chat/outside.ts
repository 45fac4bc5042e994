import { createToolbox, type CallContext, type Toolbox } from '@pawl/connectors';
import type { EffectAddress, JsonObject, ModelRequest, ToolCall } from '@pawl/kernel';
import { isSummaryRequest } from '@pawl/model-worker-service';
import { sleep } from '@pawl/ports';
import type { Provider } from '@pawl/providers';
import type { Process } from '../engine/process.ts';
import { respondWith } from '../workload/outside.ts';
import type { World } from '../world.ts';
import type { Ledger } from './ledger.ts';
import { SUB_AGENT, WINDOW_TOKENS, type ChatPlan } from './plan.ts';

const INPUT = { type: 'object', properties: { ref: { type: 'string' }, note: { type: 'string' } } };
/** It changes if it is quoted wrongly or cut. */
const NOTE = 'a "naïve" note';
const ANSWER = 'Here is all that I have found. '.repeat(30);
const RESULTS = { look: 'In stock. '.repeat(150), book: 'Booked. '.repeat(60), refund: 'Refunded.' };
const TOO_LONG = { code: 'LLM_ERROR', reason: 'context_too_long', message: 'The prompt is too long.' };
const LAST_TURN_WITH_CALLS = 3;
const NEVER = new Promise<never>(() => undefined);

/** The model and the shop. The model's turns are drawn as they are first asked for, and it has a small window. */
export class Outside {
  /** Called, by the chat's id, when the model is next about to give an answer in it. */
  readonly onAnswer = new Map<string, () => void>();
  private readonly turns = new Map<string, ToolCall[]>();

  constructor(
    private readonly plan: ChatPlan,
    private readonly ledger: Ledger,
    private readonly world: World,
  ) {}

  provider(process: Process, { runId, effectId }: EffectAddress): Provider {
    const { ledger, plan } = this;
    const { random, trace } = this.world;
    return {
      generate: async (request, { signal, confirm }) => {
        await confirm?.();
        signal.throwIfAborted();
        const [turn, tokens, isSummary] = [turnOf(effectId), tokensOf(request), isSummaryRequest(request)];
        ledger.requests.push({ runId, effectId, turn, isSummary, tokens, messages: request.messages });
        if (plan.window === 'refusal' && tokens > WINDOW_TOKENS) return { ok: false, error: TOO_LONG };
        await sleep(process, random.between(0, random.pick([100, 1500])), signal);
        signal.throwIfAborted();
        if (isSummary) {
          trace.count(`summary after ${plan.window}`);
          return respondWith('They talked.', []);
        }
        const calls = this.callsOf(runId, turn);
        if (calls.length > 0) return respondWith('', calls);
        ledger.answered.add(runId);
        this.onAnswer.get(ledger.sent.get(runId)?.chatId ?? '')?.();
        return respondWith(ANSWER, []);
      },
    };
  }

  toolbox(process: Process): Toolbox {
    const operations = Object.entries(RESULTS).map(([tool, result]) => {
      const readOnly = tool === 'look';
      const run = async (args: Record<string, unknown>, { runId, signal }: CallContext): Promise<string> => {
        if (!process.alive) return NEVER;
        const { random, witness } = this.world;
        const effectId = (args.ref as string).replace(/.*\./, '');
        const execution = { runId, effectId, turn: turnOf(effectId), tool, args: args as JsonObject };
        if (!readOnly) this.ledger.executions.push({ tick: witness.tick(), ...execution });
        await sleep(process, random.between(0, random.pick([100, 3000])), signal);
        return result;
      };
      return [tool, { description: tool, input: INPUT, readOnly, run }] as const;
    });
    return createToolbox([{ namespace: 'shop', operations: Object.fromEntries(operations) }]);
  }

  private callsOf(runId: string, turn: number): ToolCall[] {
    const { random } = this.world;
    const key = `${runId}.t${turn}`;
    const draw = (position: number): ToolCall => {
      const ref = `${key}c${position + 1}`;
      const more = runId.includes('~') ? ['ask', 'ask'] : ['delegate', 'delegate'];
      const way = random.pick(['look', 'look', 'book', 'refund', 'ask', ...more]);
      if (way === 'ask') return { name: 'pawl__ask', args: { question: ref } };
      if (way === 'delegate') return { name: `agent__${SUB_AGENT}`, args: { prompt: ref } };
      return { name: `shop__${way}`, args: { ref, note: NOTE } };
    };
    const makesCalls = (): boolean => turn <= LAST_TURN_WITH_CALLS && random.chance(turn === 1 ? 0.8 : 0.4);
    const calls = this.turns.get(key) ?? (makesCalls() ? random.several(1, 2, draw) : []);
    this.turns.set(key, calls);
    return calls;
  }
}

function turnOf(effectId: string): number {
  return Number(/^t(\d+)/.exec(effectId)?.[1]);
}

/** The model's own count, at three bytes of text for a token. */
function tokensOf({ system, tools, messages }: ModelRequest): number {
  const texts = messages.flatMap((message) => {
    if (message.role === 'user') return message.text;
    if (message.role === 'tool') return message.results.map(({ content }) => content);
    return [message.response.text, ...message.response.calls.map((call) => JSON.stringify(call))];
  });
  return Math.floor(Buffer.byteLength([system, JSON.stringify(tools), ...texts].join('')) / 3);
}
