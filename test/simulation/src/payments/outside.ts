import { createToolbox, ToolError, type CallContext, type Toolbox } from '@pawl/connectors';
import type { EffectAddress, JsonObject } from '@pawl/kernel';
import { sleep } from '@pawl/ports';
import type { Provider } from '@pawl/providers';
import type { Process } from '../engine/process.ts';
import { placeIn, respondWith } from '../workload/outside.ts';
import type { World } from '../world.ts';
import type { Ledger } from './ledger.ts';
import type { Scripts } from './scripts.ts';

const INPUT = {
  type: 'object',
  properties: { ref: { type: 'string' }, amount: { type: 'number' } },
  required: ['ref', 'amount'],
};
const THINKING_MS = 100;
const NEVER = new Promise<never>(() => undefined);

/** The model and the bank. The model follows its script whatever it is told, and the bank ignores idempotency keys. */
export class Outside {
  constructor(
    private readonly scripts: Scripts,
    private readonly ledger: Ledger,
    private readonly world: Pick<World, 'witness' | 'trace'>,
  ) {}

  provider(process: Process, { runId }: EffectAddress): Provider {
    return {
      generate: async ({ messages }, { signal, confirm }) => {
        await confirm?.();
        signal.throwIfAborted();
        const { label, turn } = placeIn(messages);
        const transcript = JSON.stringify(messages);
        this.ledger.turns.push({ tick: this.world.witness.tick(), runId, label, turn, transcript });
        await sleep(process, THINKING_MS, signal);
        signal.throwIfAborted();
        const turns = this.scripts.turns.get(label);
        if (!turns) throw new Error(`Nothing is scripted for ${label}.`);
        return turns[turn] ? respondWith('', turns[turn]) : respondWith('Done.', []);
      },
    };
  }

  toolbox(process: Process): Toolbox {
    const run = (tool: string) => (args: Record<string, unknown>, call: CallContext) =>
      this.pay(process, tool, args as JsonObject, call);
    const operations = {
      pay: { description: 'Pays.', input: INPUT, run: run('bank:pay') },
      wire: { description: 'Wires.', input: INPUT, run: run('bank:wire'), repeatable: false },
    };
    return createToolbox([{ namespace: 'bank', operations }]);
  }

  private async pay(process: Process, tool: string, args: JsonObject, call: CallContext): Promise<string> {
    if (!process.alive) return NEVER;
    const { runId, context, idempotencyKey, signal } = call;
    const { executions } = this.ledger;
    const earlier = executions.filter((execution) => execution.args.ref === args.ref).length;
    executions.push({ tick: this.world.witness.tick(), runId, tool, args, context, idempotencyKey });
    this.world.trace.say('bank', `${tool} ${JSON.stringify(args)} under ${idempotencyKey}`);

    const { takesMs = 0, mishaps = [] } = this.scripts.payments.get(args.ref as string) ?? {};
    const mishap = mishaps[earlier];
    if (mishap === 'crash') process.kill();
    await sleep(process, takesMs, signal);
    if (mishap === 'throw') throw new Error('The line went dead after the money had left.');
    if (mishap === 'decline')
      throw new ToolError('NO_RECEIPT', 'The money has left, and there is no receipt.');
    return 'Paid.';
  }
}
