import { DEADLINE, type Pending, type TaskEffect } from './effect.ts';
import type { Ending, Forwarding, Interruption, KeptSignal, Stall } from './event.ts';
import type { Failure } from './failure.ts';
import { effectKey } from './ids.ts';
import type { JsonObject } from './json.ts';
import type { Start } from './start.ts';
import type { Usage } from './usage.ts';

/** A run's journal, folded. Snapshots store it, so its fields keep their names and their meaning. */
export interface Run {
  readonly start: Start;
  readonly context: JsonObject;
  /** Absent when the start did not resolve. */
  readonly ref?: string;
  readonly revision?: number;
  readonly createdAt: number;
  /** Ends each of its idempotency keys, so that they differ from those of an expired run with the same id. */
  readonly keySuffix?: string;
  /** Who started the run or added a prompt to it, and who started those that it was forked from. */
  readonly starters: readonly string[];
  /** How many events have been folded. */
  readonly seq: number;
  /** What `seq` was at the last snapshot. */
  readonly snapshotSeq: number;
  /** Includes discarded responses and children that have ended. */
  readonly usage: Usage;
  /** Of a fork: the part of `usage` that the other run spent. */
  readonly sharedUsage?: Usage;
  readonly warnings: readonly string[];
  readonly pending: readonly Pending[];
  /** Effects that ended while a timer, a worker or a child may still have been busy with them. */
  readonly abandoned: readonly Pending[];
  /** The effects that were children at any time since the last snapshot. */
  readonly children: readonly string[];
  readonly hasCalledTool?: true;
  /** How many runs have started below its children. Only the run that a tree's limit applies to counts them. */
  readonly deeperDescendants?: number;
  /** How each closed task ended, worded for the error that a later attempt to decide it gets. */
  readonly closedTasks: readonly (Pick<TaskEffect, 'id' | 'groups'> & { readonly how: string })[];
  /** The keys of the signals since the last snapshot. */
  readonly signals?: readonly string[];
  /** The signals that came before the run listened to them, oldest first. */
  readonly keptSignals?: readonly KeptSignal[];
  /** The commands since the last snapshot, each with its refusal if it was refused. */
  readonly commands?: readonly { readonly id: string; readonly error?: Failure }[];
  /** The runs whose messages it has taken. They end as it does. */
  readonly merged?: readonly string[];
  /** The messages that it has passed on to its descendants' questions. */
  readonly forwarded?: readonly Forwarding[];
  /** The run that has taken this one's message. */
  readonly answeredBy?: string;
  /** Set once it is to end as soon as its calls under way have. */
  readonly interruption?: Interruption;
  /** Set while the run's last event says that one of its inputs keeps failing. */
  readonly stall?: Stall;
  readonly end?: Ending & { readonly at: number };
  /** The state of the run's machine. */
  readonly state: unknown;
}

export function findPending(run: Run, effectId: string): Pending | undefined {
  return run.pending.find((effect) => effect.id === effectId);
}

/**
 * The effects that are new or have changed since `before`, each with what it was then. Effects keep their order,
 * and one that did not change is the same object, so a run with thousands of them is compared without a lookup.
 */
export function changedEffects(run: Run, before: Run | undefined): { effect: Pending; was?: Pending }[] {
  const earlier = before?.pending ?? [];
  const changed: { effect: Pending; was?: Pending }[] = [];
  let next = 0;
  for (const effect of run.pending) {
    let at = next;
    while (at < earlier.length && earlier[at] !== effect && earlier[at]?.id !== effect.id) at += 1;
    const was = earlier[at];
    if (was) next = at + 1;
    if (was !== effect) changed.push({ effect, was });
  }
  return changed;
}

/** The same for every attempt at a call, and in every fork that inherits the call. */
export function idempotencyKey(
  { start, keySuffix }: Pick<Run, 'start' | 'keySuffix'>,
  { id, key }: Pick<Pending, 'id' | 'key'>,
): string {
  return key ?? effectKey(start.id, keySuffix === undefined ? id : `${id}.${keySuffix}`);
}

/** The `keySuffix` of a run that begins at this time. */
export function keySuffixAt(time: number): string {
  return Math.floor(time).toString(36);
}

export function openTasks(run: Run): Pending<TaskEffect>[] {
  return run.pending.filter((effect) => effect.kind === 'task');
}

export function deadlineOf(run: Run): number | undefined {
  const timer = findPending(run, DEADLINE);
  return timer?.kind === 'timer' ? timer.dueAt : undefined;
}

export function rootOf(run: Run): string {
  return run.start.parent?.rootId ?? run.start.id;
}
