import type { ErasureSubject, ErasureView } from '@pawl/runtime';
import type { ErasureSeen } from '../audit/witness.ts';
import { delay } from '../engine/scheduler.ts';
import type { Gateway, Mesh } from '../mesh/mesh.ts';
import type { World } from '../world.ts';
import { holdings } from './holdings.ts';

const ADMIN = { name: 'admin', authorize: () => undefined };
const NOT_FOUND = ['RUN_NOT_FOUND', 'CONVERSATION_NOT_FOUND'];
const GLANCE_MS = 2000;

/** Asks for erasures, and tells the witness of each request and of its answer. */
export class Admin {
  constructor(
    private readonly world: World,
    private readonly mesh: Mesh,
  ) {}

  /** Sometimes it pauses the run or its model first, and lifts that pause only when the erasure is over. */
  async eraseSoon(subject: ErasureSubject, runId: string): Promise<void> {
    const { world, mesh } = this;
    const { clock, random } = world;
    const target = random.chance(0.4) ? random.pick([`run:${runId}`, 'provider:openai']) : undefined;
    if (target) await mesh.insist(({ pauses }) => pauses.pause({ target }, ADMIN.name));
    await delay(clock, random.between(0, target ? 15_000 : random.pick([100, 3000, 15_000])));

    const waitsForTheEnd = target !== undefined || random.chance(0.7);
    for (;;) {
      const status = await this.ask(subject);
      if (status !== undefined && !(status === 'pending' && waitsForTheEnd)) break;
      await delay(clock, random.between(100, 1500));
    }
    if (!target) return;
    await this.awaitErasures();
    await mesh.insist(({ pauses }) => pauses.resume(target, ADMIN.name));
  }

  /** Resolves once no request can still arrive, and no erasure is pending. */
  async awaitErasures(): Promise<void> {
    const { clock, faults } = this.world;
    for (;;) {
      await delay(clock, GLANCE_MS);
      if (clock.now() <= faults.horizon) continue;
      const { value } = await this.mesh.request(({ erasureLog }) => erasureLog.current());
      if (value?.pending.size === 0) return;
    }
  }

  private async ask(subject: ErasureSubject): Promise<ErasureSeen['status']> {
    const { clock, random, witness, trace } = this.world;
    const seen: ErasureSeen = { tick: witness.tick(), subject };
    witness.erasures.push(seen);
    trace.say(ADMIN.name, `asks to erase ${JSON.stringify(subject)}`);
    const patience = new AbortController();
    clock.after(random.pick([0, 10_000, 10_000]), () => patience.abort());

    const { value, code = '' } = await this.mesh.request((gateway) =>
      erase(gateway, subject, patience.signal),
    );
    seen.status = NOT_FOUND.includes(code) ? 'absent' : value?.status;
    trace.say(ADMIN.name, `hears ${seen.status ?? code} of ${JSON.stringify(subject)}`);
    if (seen.status === 'erased') seen.report = { tick: witness.tick(), held: holdings(this.world) };
    if (!seen.status && code !== 'UNAVAILABLE') witness.surprises.push(`An erasure gave ${code}.`);
    return seen.status;
  }
}

function erase({ erasures }: Gateway, subject: ErasureSubject, until: AbortSignal): Promise<ErasureView> {
  if ('runId' in subject) return erasures.eraseRun(subject.runId, ADMIN, until);
  if ('context' in subject) return erasures.eraseByContext(subject.context, ADMIN.name, until);
  return erasures.eraseConversation(subject.conversationId, ADMIN, until);
}
