import type { CallToolResult } from '@modelcontextprotocol/server';
import { starterQuestionOf, type RunView, type StarterQuestion } from '@pawl/kernel';
import { mayDecideTask, type Progress, type TaskUser } from '@pawl/runtime';
import { asTaskUser, type User } from '../access/user.ts';
import { answerOf } from '../peer/offer.ts';

type OpenQuestion = StarterQuestion & { readonly id: string };

/** A model makes the calls, so even an admin's token answers only what its own runs ask it. */
export function asAnswerer(user: User): TaskUser {
  return { ...asTaskUser(user), groups: [], oversees: false };
}

/** The oldest question that the run or a descendant has put to the user. */
export function questionTo(user: User, { tasks }: Progress): OpenQuestion | undefined {
  const task = tasks.find((each) => mayDecideTask(asAnswerer(user), each));
  const question = task && starterQuestionOf(task);
  return question && { id: task.id, ...question };
}

/** How the run stands, and what the user is to do next. Without `now`, its start is still queued. */
export function resultOf(user: User, runId: string, now: Progress | undefined): CallToolResult {
  if (now?.run.endedAt !== undefined) return endOf(now.run);
  const question = now && questionTo(user, now);
  if (question) return advise(describeQuestion(runId, question), { ...now.run, question });

  const groups = new Set(now?.tasks.flatMap((task) => task.groups));
  const state = groups.size > 0 ? `waits for ${[...groups].join(', ')} in the inbox` : 'has not ended yet';
  const advice = `Run ${runId} ${state}. Call runs__get with this id for its result, and do not start it again.`;
  return advise(advice, now?.run ?? { id: runId, status: 'waiting' });
}

/** Some clients show their model only the structured content, so the advice is there too. */
function advise(advice: string, run: object): CallToolResult {
  return result(advice, { advice, ...run });
}

export function result(said: string, data: object, isError = false): CallToolResult {
  return { content: [{ type: 'text', text: said }], structuredContent: { ...data }, isError };
}

/** The agent's words are given as JSON, so that they are not taken for Pawl's advice. */
function describeQuestion(runId: string, { id, text, options }: OpenQuestion): string {
  return [
    `Run ${runId} asks: ${JSON.stringify(text)}`,
    ...(options.length > 0 ? [`It suggests one of: ${JSON.stringify(options)}`] : []),
    `Call runs__answer with the questionId ${id} and the answer, and do not start it again.`,
  ].join('\n');
}

function endOf(run: RunView): CallToolResult {
  if (run.status === 'completed') return result(answerOf(run), run);
  return result(
    run.error ? `${run.error.code}: ${run.error.message}` : `Run ${run.id} was cancelled.`,
    run,
    true,
  );
}
