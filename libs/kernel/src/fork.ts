import { DEADLINE, type Pending } from './effect.ts';
import type { RunForked } from './event.ts';
import type { ForkInput, Timed } from './input.ts';
import { warningEvents, type Reaction } from './reaction.ts';
import { idempotencyKey, keySuffixAt, type Run } from './run.ts';

export function fork(
  run: Run,
  { start, asOf, admission, variables, prelude, at }: Timed<ForkInput>,
): Reaction {
  const { ref, revision } = admission ?? run;
  const warnings = admission?.warnings.filter((warning) => !run.warnings.includes(warning)) ?? [];
  return {
    events: [
      { type: 'run.forked', data: { start, asOf, ref, revision, keySuffix: keySuffixAt(at) } },
      ...warningEvents(warnings),
    ],
    next: { type: 'fork', setup: admission?.setup, variables, prelude },
  };
}

/** What the other run waited for is now waited for afresh, under the fork's id. */
export function applyFork(run: Run, { data }: RunForked, at: number): Run {
  const { start, asOf, ref, revision, keySuffix } = data;
  const inherit = (effect: Pending): Pending => {
    // The other run has not made a held call, and may yet spend the approvals that it has collected.
    if (effect.heldBy) return { ...effect, requestedAt: at, approvedBy: undefined };
    const later = (time: number): number => time + at - effect.requestedAt;
    const fresh = { requestedAt: at, inherited: { from: run.start.id, asOf } };
    switch (effect.kind) {
      case 'timer':
        return { ...effect, ...fresh, dueAt: later(effect.dueAt) };
      case 'task':
        return {
          ...effect,
          ...fresh,
          claimedBy: undefined,
          claimedUntil: undefined,
          approvals: undefined,
          expiresAt: effect.expiresAt && later(effect.expiresAt),
          escalation: effect.escalation && { ...effect.escalation, at: later(effect.escalation.at) },
        };
      case 'child':
        return { ...effect, ...fresh, approvedBy: undefined };
      default:
        return {
          ...effect,
          ...fresh,
          key: idempotencyKey(run, effect),
          retryAt: effect.retryAt && at,
          paused: undefined,
        };
    }
  };
  const pending = run.pending.filter(({ id }) => id !== DEADLINE).map(inherit);
  const starters = run.starters.concat(start.startedBy ?? []);
  return {
    ...run,
    start,
    ref,
    revision,
    keySuffix,
    createdAt: at,
    starters,
    pending,
    abandoned: [],
    merged: undefined,
    forwarded: undefined,
    answeredBy: undefined,
    interruption: undefined,
    sharedUsage: run.usage,
  };
}
