import { PRIORITIES, type JsonObject } from '@pawl/kernel';
import { cancelSubject, jsonBytes, startSubject } from '@pawl/protocol';
import { delay } from '../engine/scheduler.ts';
import type { Mesh } from '../mesh/mesh.ts';
import { INTAKE } from '../store/callers.ts';
import type { World } from '../world.ts';
import type { Order } from './order.ts';
import type { Intent, Plan } from './plan.ts';

const NAME = 'billing';
/** A run that has been accepted may still be on a queue. */
const NOT_YET = ['RUN_NOT_FOUND'];
const RESEND_MS = 500;

const forkIdOf = (runId: string): string => `${runId}f`;

/** Starts, repeats, cancels and forks runs, over HTTP or NATS. It resolves when it has nothing left to wait for. */
export class Caller {
  constructor(
    private readonly world: World,
    private readonly mesh: Mesh,
  ) {}

  async run(threads: Plan['threads']): Promise<void> {
    await Promise.all(threads.map((thread) => this.follow(thread)));
  }

  private async follow(thread: readonly Intent[]): Promise<void> {
    const sequels: Promise<void>[] = [];
    const later = (ms: number | undefined, work: () => Promise<void>): void => {
      if (ms !== undefined) sequels.push(delay(this.world.clock, ms).then(work));
    };
    for (const intent of thread) {
      const { order, rival } = intent;
      await delay(this.world.clock, intent.startAfter);
      await this.start(intent, order);
      later(0, () => this.awaitEnd(intent, order));
      later(intent.repeatAfter, () => this.start(intent, order));
      later(intent.cancelAfter, () => this.cancel(intent));
      later(intent.forkAfter, () => this.fork(intent));
      if (rival)
        later(rival.after, () =>
          this.start(intent, rival.order).then(() => this.awaitEnd(intent, rival.order)),
        );
    }
    await Promise.all(sequels);
  }

  private async start(intent: Intent, order: Order): Promise<void> {
    const { id, door, conversationId } = intent;
    const { witness, trace } = this.world;
    if (door === 'nats') {
      await publishStart(this.world, startSubject(order.type, NAME), {
        id,
        conversationId,
        ...flowOf(intent),
        ...order.input,
      });
    } else {
      const { code } = await this.mesh.keepKnocking(id, ({ runs }) =>
        runs.start(requestOf(intent, order), NAME),
      );
      if (code !== undefined) return void witness.responses.push({ id, order, code });
    }
    trace.say('caller', `${id} is accepted over ${door}`);
    witness.starts.push({ tick: witness.tick(), id, order, door });
  }

  /** A caller on NATS only listens, and the witness hears for it. */
  private async awaitEnd(intent: Intent, order: Order): Promise<void> {
    if (intent.door === 'nats') return;
    const { value, code } = await this.mesh.insist(({ runs }) =>
      runs.start(requestOf(intent, order), NAME, new AbortController().signal),
    );
    this.world.witness.responses.push({ id: intent.id, order, run: value?.run, code });
  }

  private async cancel({ id, door, order }: Intent): Promise<void> {
    const { witness, trace } = this.world;
    trace.say('caller', `cancels ${id}`);
    witness.cancels.push({ tick: witness.tick(), runId: id });
    if (door === 'nats') return publishOverNats(this.world, cancelSubject(order.type, NAME), { id });
    const { value, code } = await this.mesh.insist(({ runs }) => runs.cancel(id, NAME), NOT_YET);
    if (!value?.endedAt) witness.surprises.push(`The cancel of ${id} gave ${code ?? 'a run that goes on'}.`);
  }

  private async fork({ id, order }: Intent): Promise<void> {
    const { witness, random, trace } = this.world;
    const { value: history = [] } = await this.mesh.insist(({ runs }) => runs.history(id), NOT_YET);
    const variables = random.chance(0.3) ? order.variables : undefined;
    const request = { id: forkIdOf(id), at: random.between(1, history.length), variables };
    trace.say('caller', `forks ${id} at ${request.at}`);
    const { code } = await this.mesh.keepKnocking(request.id, ({ runs }) => runs.fork(id, request, NAME));
    if (code !== undefined) witness.surprises.push(`The fork of ${id} gave ${code}.`);
  }
}

export async function publishStart(
  world: World,
  subject: string,
  start: JsonObject & { id: string },
): Promise<void> {
  const { witness, clock } = world;
  await publishOverNats(world, subject, start);
  witness.knocks.push({ tick: witness.tick(), at: clock.now(), id: start.id });
}

/** Puts a message in the intake stream, once the broker is up and takes it. */
async function publishOverNats(
  { store, clock, witness }: World,
  subject: string,
  message: JsonObject,
): Promise<void> {
  while (clock.now() < store.downUntil || store.space.level === 'full') await delay(clock, RESEND_MS);
  store.queue(INTAKE).add(`${subject} ${witness.tick()}`, jsonBytes(message), subject);
}

function requestOf(intent: Intent, { type, input }: Order): JsonObject {
  return { id: intent.id, type, conversationId: intent.conversationId, input, ...flowOf(intent) };
}

/** Spreads the runs over the priorities and two tenants. The runs of a conversation must share their tenant. */
function flowOf({ conversationId, startAfter }: Intent): JsonObject {
  const tenant = conversationId ?? `tenant${startAfter % 2}`;
  return { priority: PRIORITIES[startAfter % PRIORITIES.length], context: { tenant } };
}
