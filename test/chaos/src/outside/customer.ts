import { setTimeout as sleep } from 'node:timers/promises';
import type { RunView } from '@pawl/kernel';
import type { Chance } from '../chance.ts';
import { lineOf, messagesOf } from '../chats.ts';
import type { Deployment } from '../deployment/deployment.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { retryOutages } from '../persist.ts';

const LOOK_EVERY_MS = 250;
/** Long enough to find the run before it anywhere from its first turn to its calls. */
const LONGEST_PAUSE_MS = 700;

interface Trial {
  readonly chance: Chance;
  readonly ledger: Ledger;
  readonly deadline: AbortSignal;
}

/** Sends a conversation's messages through one entrance, each once the one before it was accepted. */
export async function holdChat(
  chatId: string,
  { entrances, gateways }: Deployment,
  { chance, ledger, deadline }: Trial,
): Promise<void> {
  const enter = chance.pick(entrances, `entrance ${chatId}`);
  const hasEnded = async (id: string): Promise<boolean> =>
    (await gateways.request<RunView>(`/v1/runs/${id}`).catch(() => undefined))?.endedAt !== undefined;
  // Past the deadline the customer goes on, and the audit names what is stuck.
  const until = async (isSo: () => boolean | Promise<boolean>): Promise<void> => {
    while (!deadline.aborted && !(await isSo())) await sleep(LOOK_EVERY_MS);
  };

  const sent: string[] = [];
  for (const id of messagesOf(chatId)) {
    const { after } = lineOf(id) ?? {};
    if (after === 'all') for (const earlier of sent) await until(() => hasEnded(earlier));
    if (after === 'question') await until(() => ledger.questions.has(sent.at(-1) ?? ''));
    await sleep(chance.between(0, LONGEST_PAUSE_MS, `pause ${id}`));
    const sentAt = Date.now();
    await retryOutages(deadline, () => enter(id));
    ledger.messages.set(id, sentAt);
    sent.push(id);
  }
}
