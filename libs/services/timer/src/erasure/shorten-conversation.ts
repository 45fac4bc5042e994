import { ownerOf, Unavailable } from '@pawl/ports';
import { encodeEntry } from '@pawl/protocol';
import type { Core, RunToErase } from '@pawl/runtime';
import { retire } from '../retention/retire.ts';
import { sideBySide } from '../retention/side-by-side.ts';
import type { Trees } from '../retention/trees.ts';
import { mergedWith } from './merged-runs.ts';

/**
 * Takes ended runs out of a conversation, which then goes on from the turn before them, or is over if there is none.
 * A run that had its turn after one of them has read it, and one that was merged with it holds a part of it. If there
 * are such runs and they are not among `createdAts`, which has the runs to erase by id, it changes nothing and gives them.
 */
export async function shortenConversation(
  core: Pick<Core, 'broker' | 'values' | 'clock' | 'runs' | 'conversations'>,
  trees: Trees,
  conversationId: string,
  createdAts: ReadonlyMap<string, number>,
  signal: AbortSignal,
): Promise<RunToErase[]> {
  const { journal } = core.broker;
  const { log, head, line, left, turns } = await core.conversations.current(conversationId);
  const changed = new Unavailable(`The log ${log} changed while runs were being taken out of it.`);
  const named = [...left, ...line].filter((id) => createdAts.has(id));
  const namedAts = await loadMembers(core, conversationId, named);
  const erased = new Set(named.filter((id) => namedAts.get(id) === createdAts.get(id)));
  const first = turns.findIndex((id) => erased.has(id));
  const later = first < 0 ? [] : [...turns.slice(first), ...line];
  const merged = await mergedWith(core, trees, { log, line, turns }, erased);
  const others = [...new Set([...later, ...merged])].filter((id) => !erased.has(id));
  const otherAts = await loadMembers(core, conversationId, others);
  // Only now is it known that those runs are the ones that this state speaks of.
  if ((await journal.read(log, head)).head.sequence !== head.sequence) throw changed;

  const continuing = others.flatMap((id) => {
    const createdAt = otherAts.get(id);
    return createdAt === undefined ? [] : [{ id, createdAt }];
  });
  if (continuing.length > 0) return continuing;
  if (line.some((id) => erased.has(id))) throw new Unavailable(`A run has yet to leave ${log}.`);

  // What is left of `others` has no journal any more.
  const runIds = [...erased, ...others];
  if (runIds.length > 0) {
    const goesOn = first < 0 ? turns.length + line.length > 0 : first > 0;
    if (!goesOn) await retire(core, log, head);
    else {
      const events = [{ type: 'conversation.forgot', data: { runIds } }];
      const entry = await encodeEntry(core.values, ownerOf(log), {
        at: core.clock.now(),
        input: { type: 'erase' },
        events,
      });
      if (!(await journal.commit(log, head, entry, []))) throw changed;
    }
  }
  await journal.erase(log, signal, { overwrite: true });
  return [];
}

/** When each of these runs was created, if it is still stored as a run of the conversation. */
async function loadMembers(
  { runs }: Pick<Core, 'runs'>,
  conversationId: string,
  ids: readonly string[],
): Promise<Map<string, number>> {
  const createdAts = new Map<string, number>();
  await sideBySide(new Set(ids), async (id) => {
    const run = await runs.load(id);
    if (run?.start.conversationId === conversationId) createdAts.set(id, run.createdAt);
  });
  return createdAts;
}
