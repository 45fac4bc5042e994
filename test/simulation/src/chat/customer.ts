import type { TaskView, WhenBusy } from '@pawl/kernel';
import { startSubject } from '@pawl/protocol';
import { askedIn } from '@pawl/random-definitions';
import { delay } from '../engine/scheduler.ts';
import type { Mesh } from '../mesh/mesh.ts';
import { publishStart } from '../workload/caller.ts';
import type { World } from '../world.ts';
import { textOf, type Ledger, type Reply, type Sent } from './ledger.ts';
import type { Outside } from './outside.ts';
import { AGENT, type Chat, type PlannedMessage } from './plan.ts';

export const NAME = 'kim';
/** A run that has been accepted may still be on a queue. */
const NOT_YET = ['RUN_NOT_FOUND'];
/** An answer may start a run that asks again, so past this many messages only the task route is used. */
const MOST_MESSAGES = 14;
const LONGEST_WAIT_MS = 10_000;

/** Sends numbered messages into one conversation, and answers its questions. */
export class Customer {
  private readonly underWay: Promise<unknown>[] = [];
  private lastSend: Promise<unknown> = Promise.resolve();
  private isClosing = false;

  constructor(
    private readonly chat: Chat,
    private readonly world: World,
    private readonly mesh: Mesh,
    private readonly ledger: Ledger,
    private readonly outside: Outside,
  ) {}

  /** Once all has ended, one last message has the model read whatever was left in the transcript. */
  async run(): Promise<void> {
    for (const { after, whenBusy, repeatAfter, cancelAfter, forkAfter } of this.chat.messages) {
      await this.wait(after);
      const sent = await this.send(whenBusy);
      this.later(repeatAfter, () => this.start(sent));
      this.later(cancelAfter, () => this.cancel(sent));
      this.later(forkAfter, () => this.fork(sent));
    }
    await this.settle();
    this.isClosing = true;
    await this.send('queue');
    await this.settle();
  }

  async answer(task: TaskView): Promise<void> {
    const { chat, world, ledger } = this;
    const isFull = ledger.sentIn(chat.id).length >= MOST_MESSAGES;
    const way = this.isClosing || isFull ? 'task' : chat.answersBy;
    const whenBusy = world.random.pick(['queue', 'join', 'interrupt'] as const);
    await Promise.all([
      way === 'task' ? undefined : this.send(whenBusy),
      way === 'message' ? undefined : replyTo(task, world, this.mesh, ledger),
    ]);
  }

  private async settle(): Promise<void> {
    while (this.underWay.length > 0) await Promise.all(this.underWay.splice(0));
  }

  private async wait(after: PlannedMessage['after']): Promise<void> {
    const { clock, random, trace } = this.world;
    if (after !== 'ending') return delay(clock, after);
    const answering = new Promise<boolean>((resolve) =>
      this.outside.onAnswer.set(this.chat.id, () => resolve(true)),
    );
    if (await Promise.race([answering, delay(clock, LONGEST_WAIT_MS)])) trace.count('message as a run ends');
    await delay(clock, random.between(0, random.pick([0, 100])));
  }

  private later(ms: number | undefined, work: () => Promise<unknown>): void {
    if (ms !== undefined) this.underWay.push(delay(this.world.clock, ms).then(work));
  }

  private send(whenBusy: WhenBusy): Promise<Sent> {
    const { chat, ledger } = this;
    const sending = this.lastSend.then(async () => {
      const number = ledger.sentIn(chat.id).length + 1;
      const [id, sentAt] = [`${chat.id}m${number}`, this.world.clock.now()];
      const sent: Sent = { id, chatId: chat.id, number, whenBusy, sentAt, answeredWith: [] };
      ledger.sent.set(id, sent);
      await this.start(sent);
      sent.isAccepted = true;
      this.later(0, () => this.awaitEnd(sent));
      return sent;
    });
    this.underWay.push((this.lastSend = sending));
    return sending;
  }

  private async start({ id, whenBusy, answeredWith }: Sent): Promise<void> {
    const { world, chat } = this;
    const [type, input] = ['agent:run', { agentRef: AGENT, prompt: textOf(id) }] as const;
    const start = { id, conversationId: chat.id, whenBusy };
    world.trace.say(NAME, `sends ${id} with ${whenBusy} over ${chat.door}`);
    if (chat.door === 'nats') return publishStart(world, startSubject(type, NAME), { ...start, ...input });
    const { value, code } = await this.mesh.keepKnocking(id, ({ runs }) =>
      runs.start({ ...start, type, input }, NAME),
    );
    if (!value) throw new Error(`The start of ${id} gave ${code}.`);
    answeredWith.push(value.run.id);
  }

  private async awaitEnd(sent: Sent): Promise<void> {
    const { signal } = new AbortController();
    sent.ending = (await this.mesh.insist(({ runs }) => runs.wait(sent.id, signal))).value;
  }

  private async cancel(sent: Sent): Promise<void> {
    const { witness, trace } = this.world;
    trace.say(NAME, `cancels ${sent.id}`);
    sent.isCancelled = true;
    witness.cancels.push({ tick: witness.tick(), runId: sent.id });
    await this.mesh.insist(({ runs }) => runs.cancel(sent.id, NAME), NOT_YET);
  }

  private async fork({ id }: Sent): Promise<void> {
    const { random, trace } = this.world;
    const { value: history = [] } = await this.mesh.insist(({ runs }) => runs.history(id), NOT_YET);
    const rare = history.filter(({ type }) =>
      /^(run\.(interrupted|merged)|task\.opened|message\.)/.test(type),
    );
    const { seq, type } = random.pick(rare.length > 0 ? rare : history);
    const request = { id: `${id}f`, at: seq };
    trace.say(NAME, `forks ${id} at ${seq}`);
    trace.count(`chat forked at ${type}`);
    const { code } = await this.mesh.keepKnocking(request.id, ({ runs }) => runs.fork(id, request, NAME));
    if (code !== undefined) throw new Error(`The fork of ${id} gave ${code}.`);
  }
}

/** Answers a question through the task route. */
export async function replyTo(task: TaskView, world: World, mesh: Mesh, ledger: Ledger): Promise<void> {
  const reply: Reply = { id: `r${world.witness.tick()}`, taskId: task.id, question: askedIn(task.payload) };
  ledger.replies.push(reply);
  await delay(world.clock, world.random.between(0, world.random.pick([0, 500])));
  world.trace.say(NAME, `replies ${reply.id} to ${task.id}`);
  const { code } = await mesh.request(({ tasks }) =>
    tasks.act(task.id, 'reply', { by: NAME, value: textOf(reply.id) }),
  );
  if (code !== 'UNAVAILABLE') reply.outcome = code === undefined ? 'confirmed' : 'refused';
}
