import { childId, childrenBefore, type Entry, type KernelEvent } from '@pawl/kernel';
import { EMPTY_LOG, type Deletion, type Head } from '@pawl/ports';
import { decodeEntry, skimSnapshot } from '@pawl/protocol';
import { Ledger, type Core } from '@pawl/runtime';
import type { Milestone } from './expiry-scanner.ts';
import { OUTLINES, type Outline } from './outline.ts';
import { retire } from './retire.ts';
import { sideBySide } from './side-by-side.ts';

export interface Member {
  readonly id: string;
  readonly log: string;
  readonly head: Head;
  readonly outline: Outline;
}

export interface Tree {
  readonly root: Member;
  /** Each comes after its own. */
  readonly descendants: readonly Member[];
}

/** Deletes a root run together with its descendants. Their ids derive from the root's, so none may outlive it. */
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
    const { broker, conversations } = this.core;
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
    return (await this.removeTree({ root, descendants }, signal))
      ? undefined
      : this.expire(rootId, cutoff, signal);
  }

  /** A run and every descendant that is still stored, also those from before a snapshot. Nothing if there is no such run. */
  async wholeTree(rootId: string): Promise<Tree | undefined> {
    const root = await this.loadWhole(rootId);
    if (!root.outline.start) return undefined;
    const descendants = await this.descendants(root.outline.children, rootId, (id) => this.loadWhole(id));
    return (await this.hasExpired(root)) ? this.wholeTree(rootId) : { root, descendants };
  }

  /**
   * Deletes a tree that has ended, and the runs that its root answered, which no listing may lead to.
   * The root goes last, so that it leads to whatever a crash left behind.
   * False if another process was first, and the tree must be looked at again.
   */
  async removeTree({ root, descendants }: Tree, signal: AbortSignal, deletion?: Deletion): Promise<boolean> {
    await sideBySide(root.outline.merged, (id) => this.removeMerged(id, root, signal, deletion));
    if (descendants.length > 0 && (await this.hasExpired(root))) return false;
    for (const member of descendants) await this.remove(member, signal, deletion);
    if (await this.hasExpired(root)) return false;
    await this.forgetResult(root, deletion);
    await retire(this.core, root.log, root.head);
    // Whoever publishes a result again takes it back if they see the tombstone. One may have come just before that.
    if (deletion?.overwrite && !(await this.load(root.id)).outline.start)
      await this.forgetResult(root, deletion);
    await this.core.broker.journal.erase(root.log, signal, deletion);
    return true;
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

  private async removeMerged(
    id: string,
    taker: Member,
    signal: AbortSignal,
    deletion?: Deletion,
  ): Promise<void> {
    const root = await this.load(id);
    const { start, answeredBy } = root.outline;
    // Whoever retired it may have died since.
    if (!start) await this.core.broker.journal.erase(root.log, signal, deletion);
    else if (answeredBy === taker.id && !(await this.hasExpired(taker)))
      await this.removeTree({ root, descendants: [] }, signal, deletion);
  }

  private async forgetResult({ outline: { start } }: Member, deletion?: Deletion): Promise<void> {
    if (start) await this.core.callers?.forget(start, deletion);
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
  private async descendants(
    children: readonly string[],
    id: string,
    load = (child: string): Promise<Member> => this.load(child),
  ): Promise<Member[]> {
    const members: Member[] = [];
    for (const effectId of children) {
      const child = await load(childId(id, effectId));
      members.push(...(await this.descendants(child.outline.children, child.id, load)), child);
    }
    return members;
  }

  /** While this process was held up, another may have expired the tree, and a new one may have taken its ids. */
  private async hasExpired({ log, head }: Member): Promise<boolean> {
    return (await this.core.broker.journal.read(log, head)).restarted;
  }

  private async remove({ log, head }: Member, signal: AbortSignal, deletion?: Deletion): Promise<void> {
    await retire(this.core, log, head);
    await this.core.broker.journal.erase(log, signal, deletion);
  }

  private async load(id: string): Promise<Member> {
    const { state, head } = await this.ledger.current(id);
    return { id, log: `run.${id}`, head, outline: state };
  }

  /** `load` begins at the last snapshot, and so leaves the children before it to `trim`. */
  private async loadWhole(id: string): Promise<Member> {
    const { entries, head } = await this.ledger.read(id, EMPTY_LOG, -1);
    const outline = entries.reduce((before, entry) => OUTLINES.fold(before, entry), OUTLINES.initial);
    const earlier = entries.flatMap(({ snapshot }) => (snapshot ? childrenBefore(snapshot) : []));
    const children = [...new Set([...earlier, ...outline.children])];
    return { id, log: `run.${id}`, head, outline: { ...outline, children } };
  }
}

export function membersOf({ root, descendants }: Tree): Member[] {
  return [...descendants, root];
}

export function isLive({ outline }: Member): boolean {
  return outline.start !== undefined && outline.endedAt === undefined;
}

function isKept({ outline: { start, endedAt = Infinity } }: Member, cutoff: number): boolean {
  return start !== undefined && endedAt > cutoff;
}
