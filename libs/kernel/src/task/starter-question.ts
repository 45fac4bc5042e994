import type { TaskEffect } from '../effect.ts';
import { isJsonObject } from '../json.ts';
import { starterGroup } from '../start.ts';

/** What an agent asks with `pawl:ask`. */
export interface StarterQuestion {
  readonly text: string;
  /** Suggested answers. Any other may be given. */
  readonly options: readonly string[];
}

/** What decides who may answer a task. */
export interface TaskAudience {
  readonly groups: readonly string[];
  readonly startedBy?: string;
  readonly toStarter?: true;
}

export function isToStarter(question: TaskEffect['question']): boolean {
  return question.kind === 'input' && question.toStarter === true;
}

/** Nothing for any other task. */
export function starterQuestionOf(question: TaskEffect['question']): StarterQuestion | undefined {
  if (!isToStarter(question) || !isJsonObject(question.payload)) return undefined;
  const { title, options = [] } = question.payload as { title: string; options?: string[] };
  return { text: title, options };
}

/** Whether the task is a question for its run's starter and nobody else, and so no work for approvers. */
export function isPersonal({ groups, startedBy, toStarter }: TaskAudience): boolean {
  return (
    toStarter === true &&
    startedBy !== undefined &&
    groups.length === 1 &&
    groups[0] === starterGroup(startedBy)
  );
}
