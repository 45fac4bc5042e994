import { resolveUnknownOutcome } from '../unknown-outcome.ts';
import type { Decision } from '../effect.ts';
import type { TaskChange } from '../event.ts';
import { handleTaskEnd } from '../hold.ts';
import type { TaskInput, Timed } from '../input.ts';
import { IGNORED, prependEvents, type Reaction } from '../reaction.ts';
import { findPending, type Run } from '../run.ts';
import { applyTaskChange } from './change.ts';
import { editOf, holderOf, taskRefusal, type OpenTask, type Verdict } from './refusal.ts';

export function handleTaskAction(run: Run, input: Timed<TaskInput>): Reaction {
  const task = findPending(run, input.effectId);
  if (task?.kind !== 'task' || taskRefusal(run, input)) return IGNORED;

  const { by, at } = input;
  const data = { id: task.id, by };
  // Recording that the action came too late moves the journal's head, so a delayed append of the same action fails.
  if (at > (input.validUntil ?? Infinity)) return { events: [{ type: 'task.missed', data }] };

  const held = holderOf(task, at) === by;
  switch (input.type) {
    case 'claim':
      return {
        events: [
          { type: held ? 'task.renewed' : 'task.claimed', data: { ...data, until: at + input.holdMs } },
        ],
      };
    case 'release':
      return held ? { events: [{ type: 'task.released', data }] } : IGNORED;
    case 'reassign':
      return {
        events: [
          { type: 'task.reassigned', data: { ...data, groups: input.groups, comment: input.comment } },
        ],
      };
    case 'decide':
      return prependEvents(held ? [] : [{ type: 'task.claimed', data }], decideTask(run, task, input));
  }
}

/** An edit voids the approvals so far, and the editor's is the first of the new revision. */
function decideTask(run: Run, task: OpenTask, input: Verdict): Reaction {
  const { id, question, required = 1 } = task;
  const { verdict, by, comment } = input;
  const args = editOf(task, input);
  const edit: TaskChange[] = args ? [{ type: 'task.edited', data: { id, args, by, comment } }] : [];

  const earlier = args ? 0 : (task.approvals?.length ?? 0);
  if (verdict === 'approved' && earlier + 1 < required) {
    return { events: [...edit, { type: 'task.approved', data: { id, by, comment } }] };
  }

  const decision: Decision = {
    verdict,
    by,
    comment,
    value: question.kind === 'input' ? input.value : undefined,
  };
  return prependEvents(
    [...edit, { type: 'task.decided', data: { id, ...decision } }],
    question.kind === 'unknown-outcome'
      ? resolveUnknownOutcome(run, question, input)
      : handleTaskEnd(run, edit.reduce(applyTaskChange, task), { ok: true, value: decision }),
  );
}
