import type { Plan } from '@pawl/client';
import { excerpt, table } from '../terminal/text.ts';

const NOTE_CHARS = 80;
const VARIABLES_CHARS = 2000;

export function describePlan({ items, variables }: Plan): string {
  const depths = new Map<number | undefined, number>();
  const rows = items.map(({ item, instance, stage, kind, state, actions, error, taskId, runId, dueAt }) => {
    const depth = (depths.get(stage) ?? -1) + 1;
    if (instance !== undefined) depths.set(instance, depth);
    const note = error ? `${error.code}: ${error.message}` : (taskId ?? runId ?? dueAt ?? '');
    return [
      `${'· '.repeat(depth)}${item}`,
      String(instance ?? ''),
      kind,
      state,
      actions.join(', '),
      excerpt(note, NOTE_CHARS),
    ];
  });
  const plan = table([['ITEM', 'INSTANCE', 'KIND', 'STATE', 'ACTIONS', 'NOTE'], ...rows]);
  return `${plan}\n\nvariables ${excerpt(JSON.stringify(variables), VARIABLES_CHARS)}`;
}
