import { Artifact, Message, TaskState, type Task, type TaskStatus } from '@a2a-js/sdk';
import { starterQuestionOf, type Failure, type JsonObject, type RunView, type TaskView } from '@pawl/kernel';
import { mayDecideTask, type Progress } from '@pawl/runtime';
import { asTaskUser, type User } from '../access/user.ts';
import { answerOf, textOf } from '../peer/offer.ts';

/** Identifies an A2A task, and says how much of it the requesting user may see. */
export interface TaskAccess {
  readonly id: string;
  readonly contextId: string;
  readonly user: User;
  /** Whether the user may read its run. If not, they see only what the inbox shows them. */
  readonly readable: boolean;
}

/** The id of a task's one artifact. */
export const RESULT = 'result';

/** The task as a reader of its run sees it. Without `now`, its start is still queued. */
export function taskOf(access: TaskAccess, now: Progress | undefined): Task {
  if (!now) return bare(access, status(TaskState.TASK_STATE_SUBMITTED));
  const { run } = now;
  const parts = [{ text: answerOf(run) }, { data: run.output }];
  return {
    ...bare(access, statusOf(access, now)),
    artifacts: run.output ? [Artifact.fromJSON({ artifactId: RESULT, name: RESULT, parts })] : [],
    metadata: { ref: run.ref, usage: run.usage, warnings: run.warnings, answeredBy: run.answeredBy },
  };
}

/** The task as it is shown to a user who must answer its question, but may not read its run. */
export function outlineOf(access: TaskAccess, question?: TaskView): Task {
  return bare(access, question ? asking(access, question) : status(TaskState.TASK_STATE_WORKING));
}

export function awaitsPerson({ tasks }: Progress): boolean {
  return tasks.some(({ kind }) => kind !== 'unknown-outcome');
}

export function questionsOf({ tasks }: Progress): TaskView[] {
  return tasks.filter(({ kind }) => kind === 'input');
}

/** The first of these that the user may answer. */
export function questionFor(user: User, questions: readonly TaskView[]): TaskView | undefined {
  return questions.find((question) => mayDecideTask(asTaskUser(user), question));
}

function statusOf(access: TaskAccess, now: Progress): TaskStatus {
  const { run, tasks } = now;
  if (run.endedAt !== undefined) return endOf(access, run);

  const questions = questionsOf(now);
  const question = questionFor(access.user, questions) ?? questions[0];
  if (question) return asking(access, question);

  const task = tasks.find(({ kind }) => kind === 'approval') ?? tasks[0];
  if (!task) return status(TaskState.TASK_STATE_WORKING);
  const state = task.kind === 'approval' ? TaskState.TASK_STATE_AUTH_REQUIRED : TaskState.TASK_STATE_WORKING;
  const text = `It waits for a decision by ${task.groups.join(' or ')}, in the inbox.`;
  return status(state, task.createdAt, said(access, task.id, text, inboxFacts(task)));
}

function endOf(access: TaskAccess, { id, status: how, endedAt, error }: RunView): TaskStatus {
  if (!error) {
    return status(
      how === 'cancelled' ? TaskState.TASK_STATE_CANCELED : TaskState.TASK_STATE_COMPLETED,
      endedAt,
    );
  }
  const state = isRefusal(error) ? TaskState.TASK_STATE_REJECTED : TaskState.TASK_STATE_FAILED;
  return status(state, endedAt, said(access, `${id}.error`, error.message, { code: error.code }));
}

function isRefusal({ code, reason }: Failure): boolean {
  return (
    code === 'FORBIDDEN' || code === 'AGENT_REJECTED' || (code === 'WORKFLOW_HALTED' && reason === 'refused')
  );
}

function asking(access: TaskAccess, question: TaskView): TaskStatus {
  const { text = textOf(question.payload), options = [] } = starterQuestionOf(question) ?? {};
  const facts = { ...inboxFacts(question), ...(options.length > 0 && { options: [...options] }) };
  const message = said(access, question.id, text, facts);
  return status(TaskState.TASK_STATE_INPUT_REQUIRED, question.createdAt, message);
}

function inboxFacts({ id, groups, expiresAt }: TaskView): JsonObject {
  return { inboxTaskId: id, groups: [...groups], expiresAt };
}

function said(
  { id: taskId, contextId }: TaskAccess,
  messageId: string,
  text: string,
  metadata: JsonObject,
): Message {
  return Message.fromJSON({ messageId, taskId, contextId, role: 'ROLE_AGENT', parts: [{ text }], metadata });
}

function status(state: TaskState, timestamp?: string, message?: Message): TaskStatus {
  return { state, timestamp, message };
}

function bare({ id, contextId }: TaskAccess, status: TaskStatus): Task {
  return { id, contextId, status, artifacts: [], history: [], metadata: undefined };
}
