import { childId, childrenBefore, type Entry, type KernelEvent } from '@pawl/kernel';
import { EMPTY_LOG, type Head } from '@pawl/ports';
import { decodeEntry, skimSnapshot } from '@pawl/protocol';
import { Ledger, type Core } from '@pawl/runtime';
import type { Milestone } from './expiry-scanner.ts';
import { OUTLINES, type Outline } from './outline.ts';
import { retire } from './retire.ts';

interface Member {
  readonly log: string;
  readonly head: Head;
  readonly outline: Outline;
}

/** Expires a root run together with its descendants. Their ids derive from the root's, so none may outlive it. */
export class Trees {
  private readonly ledger: Ledger<Outline, KernelEvent>;

  constructor(
    private readonly core: Pick<Core, 'broker' | 'values' | 'clock' | 'callers' | 'conversations'>,
  ) {
    this.ledger = new Ledger(
      { journal: core.broker.journal, values: core.values, clock: core.clock },
      OUTLINES,
    );
  }

  /**
   * For a root that ended by the cutoff. Gives the log that keeps its tree, if one does:
   * that of its conversation, or of a descendant that had not ended by then.
   */
  async expire(rootId: string, cutoff: number, signal: AbortSignal): Promise<string | undefined> {
    const { broker, callers, conversations } = this.core;
    const root = await this.load(rootId);
    const { start } = root.outline;
    if (!start || isKept(root, cutoff)) {
      // It has expired already, and its id may be a new run's. Whoever retired it may have died since.
      await broker.journal.erase(root.log, signal);
      return undefined;
    }

    const conversation = await conversations.logHolding(start);
    if (conversation !== undefined) return conversation;
    const descendants = await this.descendants(root.outline.children, rootId);
    const kept = descendants.find((member) => isKept(member, cutoff));
    if (kept) return kept.log;

    if (descendants.length > 0 && (await this.hasExpired(root))) return this.expire(rootId, cutoff, signal);
    for (const member of descendants) await this.remove(member, signal);
    if (await this.hasExpired(root)) return this.expire(rootId, cutoff, signal);
    await callers?.forget(start);
    await this.remove(root, signal);
    return undefined;
  }

  /** Expires all that lies before a snapshot: entries, their blobs, and the children of which only they speak. */
  async trim({ log, id, sequence, at }: Milestone, retentionMs: number, signal: AbortSignal): Promise<void> {
    const { broker } = this.core;
    const { entry } = await broker.journal.lookUp(sequence);
    const label = entry && skimSnapshot(entry);
    const snapshot = entry && (await this.snapshotIn(entry, log, sequence));
    if (!label || !snapshot) return;

    const children = await this.descendants(childrenBefore(snapshot), id);
    // A child of a later run with this id cannot have ended so soon.
    const kept = children.find((member) => isKept(member, at + retentionMs - 1));
    if (kept) throw new Error(`Its child ${kept.log} had not ended in time.`);
    for (const member of children) await this.remove(member, signal);
    await broker.journal.trim(log, sequence, label.blobMark, signal);
  }

  /** Gives nothing if another sweeper has expired the entry, or begun to, and so deleted its blobs. */
  private async snapshotIn(entry: Uint8Array, log: string, sequence: number): Promise<Entry['snapshot']> {
    const { broker, values } = this.core;
    try {
      return (await decodeEntry(values, entry)).snapshot;
    } catch (error) {
      const { head } = await broker.journal.read(log, EMPTY_LOG, () => true);
      if (head.position > 0 && (await broker.journal.lookUp(sequence)).entry) throw error;
      return undefined;
    }
  }

  /** Each comes after its own. A child that never started is among them, since a try at it may have left blobs. */
  private async descendants(children: readonly string[], id: string): Promise<Member[]> {
    const members: Member[] = [];
    for (const effectId of children) {
      const child = await this.load(childId(id, effectId));
      members.push(...(await this.descendants(child.outline.children, childId(id, effectId))), child);
    }
    return members;
  }

  /** While this process was held up, another may have expired the tree, and a new one may have taken its ids. */
  private async hasExpired({ log, head }: Member): Promise<boolean> {
    return (await this.core.broker.journal.read(log, head)).restarted;
  }

  private async remove({ log, head }: Member, signal: AbortSignal): Promise<void> {
    await retire(this.core, log, head);
    await this.core.broker.journal.erase(log, signal);
  }

  private async load(id: string): Promise<Member> {
    const { state, head } = await this.ledger.current(id);
    return { log: `run.${id}`, head, outline: state };
  }
}

function isKept({ outline: { start, endedAt = Infinity } }: Member, cutoff: number): boolean {
  return start !== undefined && endedAt > cutoff;
}
