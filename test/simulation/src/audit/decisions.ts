import { effectKey } from '@pawl/kernel';
import type { Evidence } from './evidence.ts';

const VERDICTS: Readonly<Record<string, string>> = {
  approve: 'approved',
  reject: 'rejected',
  reply: 'replied',
};

/** The other checks trust the decisions in journals. This one ties them to what people asked for. */
export function* decisionsAreGenuine({ witness, chronicle }: Evidence): Iterable<string> {
  const recorded = new Set<string>();
  for (const history of chronicle.all) {
    const decisions = history.all('task.decided');
    for (const { data, tick } of decisions) {
      const taskId = effectKey(history.id, data.id);
      const asked = witness.actions.find(({ comment }) => comment === data.comment);
      const copied = tick === history.facts[0]?.tick && asked?.taskId.endsWith(`.${data.id}`);
      if (
        asked?.by !== data.by ||
        VERDICTS[asked.action] !== data.verdict ||
        (asked.taskId !== taskId && !copied)
      ) {
        yield `Nobody asked that ${taskId} be ${data.verdict} by ${data.by}.`;
      }
      if (decisions.filter((other) => other.data.id === data.id).length > 1)
        yield `${taskId} was decided twice.`;
      recorded.add(`${taskId} ${data.comment ?? ''}`);
    }
  }
  for (const { taskId, action, by, comment, confirmed } of witness.actions) {
    if (confirmed && action in VERDICTS && !recorded.has(`${taskId} ${comment}`)) {
      yield `${by} was told that the request to ${action} ${taskId} was recorded, and it was not.`;
    }
  }
}
