import { openQuestion, type Event } from '@pawl/kernel';
import { EMPTY_LOG } from '@pawl/ports';
import { decodeEntry } from '@pawl/protocol';
import type { Core } from '@pawl/runtime';
import { sideBySide } from '../retention/side-by-side.ts';
import { isLive, membersOf, type Tree, type Trees } from '../retention/trees.ts';

type Stores = Pick<Core, 'broker' | 'values' | 'runs'>;
type Conversation = Pick<Awaited<ReturnType<Core['conversations']['current']>>, 'log' | 'line' | 'turns'>;

/** When a run was in its conversation's line, as numbers that only say what came first. */
interface Stay {
  readonly joined: number;
  left: number;
}

/**
 * The runs that go with these ended runs of a conversation because one took the other's message. The taker holds
 * that message, and the other a copy of the taker's outcome. Only the taker's tree is sure to have a record of it.
 */
export async function mergedWith(
  core: Stores,
  trees: Trees,
  { log, line, turns }: Conversation,
  erased: ReadonlySet<string>,
): Promise<string[]> {
  if (erased.size === 0) return [];
  const stays = await staysIn(core, log);
  const waitedBehind = (taker: string): string[] => {
    const { joined = 0, left = 0 } = stays.get(taker) ?? {};
    return [...erased].filter((id) => {
      const sentAt = stays.get(id)?.joined ?? 0;
      return joined < sentAt && sentAt < left;
    });
  };

  const found: string[][] = [];
  await sideBySide(new Set([...erased, ...turns, ...line.slice(0, 1)]), async (id) => {
    const senders = erased.has(id) ? [] : waitedBehind(id);
    const tree = erased.has(id) || senders.length > 0 ? await trees.wholeTree(id) : undefined;
    if (!tree) return;
    const taken = membersOf(tree).flatMap(({ outline }) => outline.merged);
    if (erased.has(id)) found.push(taken);
    else if (taken.some((each) => erased.has(each)) || (await mayYetTake(core, tree, senders)))
      found.push([id]);
  });
  return found.flat();
}

/**
 * Whether an append that takes one of these messages may still be under way. Its reducer saw the sender live after it
 * had read the taker's head, so the append can land only on a taker that has not moved since the sender ended.
 */
async function mayYetTake({ runs }: Stores, tree: Tree, senders: readonly string[]): Promise<boolean> {
  for (const { id } of membersOf(tree).filter(isLive)) {
    const { state: taker, head } = await runs.current(id);
    if (senders.some((sender) => taker?.merged?.includes(sender))) return true;
    if (!taker || taker.end || taker.interruption) continue;
    for (const sender of senders) {
      const { state, head: ending } = await runs.current(sender);
      const { whenBusy } = state?.start ?? {};
      const needsNoQuestion = id === tree.root.id && (whenBusy === 'join' || whenBusy === 'skip');
      if (ending.sequence > head.sequence && (needsNoQuestion || openQuestion(taker))) return true;
    }
  }
  return false;
}

async function staysIn({ broker, values }: Stores, log: string): Promise<Map<string, Stay>> {
  type Move = Event<string, { runId: string; runIds?: readonly string[] }>;
  const stays = new Map<string, Stay>();
  for (const [position, entry] of (await broker.journal.read(log, EMPTY_LOG)).entries.entries()) {
    for (const { type, data } of (await decodeEntry<Move>(values, entry)).events) {
      const stay = stays.get(data.runId);
      if (type === 'conversation.joined') stays.set(data.runId, { joined: position, left: Infinity });
      if (type === 'conversation.left' && stay) stay.left = position;
      for (const forgotten of data.runIds ?? []) stays.delete(forgotten);
    }
  }
  return stays;
}
