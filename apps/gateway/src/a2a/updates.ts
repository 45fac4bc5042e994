import { Artifact, TaskState, type StreamResponse, type Task } from '@a2a-js/sdk';
import type { TextPiece } from '@pawl/protocol';
import type { Peer } from '../peer/peer.ts';
import { interleave } from './interleave.ts';
import { recordShown } from './shown.ts';
import { RESULT, taskOf, type TaskAccess } from './task.ts';

const ENDS = [
  TaskState.TASK_STATE_COMPLETED,
  TaskState.TASK_STATE_FAILED,
  TaskState.TASK_STATE_CANCELED,
  TaskState.TASK_STATE_REJECTED,
];

/** The states with which a stream ends. */
const LAST = { end: ENDS, question: [...ENDS, TaskState.TASK_STATE_INPUT_REQUIRED] };

interface FollowOptions {
  readonly until: keyof typeof LAST;
  readonly hungUp: AbortSignal;
  /** Whether the text that the run's model writes is a draft of its result. */
  readonly drafts: boolean;
}

/** The task as it is, then each change of its status, and its result as that is written. */
export async function* updatesOf(
  peer: Peer,
  access: TaskAccess,
  { until, hungUp, drafts }: FollowOptions,
): AsyncGenerator<StreamResponse, void, undefined> {
  const over = new AbortController();
  const signal = AbortSignal.any([hungUp, over.signal]);
  const text = drafts ? [skipBrokenTurns(peer.runs.followText(access.id, signal))] : [];
  let shown: Task | undefined;
  try {
    for await (const news of interleave<Task | Draft>([tasksOf(peer, access, signal), ...text], hungUp)) {
      if ('append' in news) {
        const artifact = Artifact.fromJSON({
          artifactId: RESULT,
          name: RESULT,
          parts: [{ text: news.text }],
        });
        if (shown) yield artifactUpdate(access, artifact, { append: news.append, lastChunk: false });
        continue;
      }
      await recordShown(peer, news);
      if (shown) yield* changesOf(access, shown, news);
      else yield { payload: { $case: 'task', value: news } };
      shown = news;
      if (LAST[until].some((state) => state === news.status?.state)) return;
    }
  } catch (error) {
    if (!hungUp.aborted) throw error;
  } finally {
    over.abort();
  }
}

async function* tasksOf(peer: Peer, access: TaskAccess, signal: AbortSignal): AsyncGenerator<Task> {
  for await (const now of peer.progress.follow(access.id, signal)) yield taskOf(access, now);
}

interface Draft {
  readonly text: string;
  readonly append: boolean;
}

/** Each turn replaces the draft. The rest of a turn that has lost a piece is left out. */
async function* skipBrokenTurns(pieces: AsyncIterable<TextPiece>): AsyncGenerator<Draft> {
  let next: string | undefined;
  for await (const { effectId, attempt, offset, text } of pieces) {
    const placeOf = (at: number): string => `${effectId}.${attempt}.${at}`;
    if (offset > 0 && placeOf(offset) !== next) continue;
    next = placeOf(offset + text.length);
    yield { text, append: offset > 0 };
  }
}

function* changesOf(
  access: TaskAccess,
  before: Task,
  { status, artifacts }: Task,
): Generator<StreamResponse> {
  const was = before.status;
  if (was?.state === status?.state && was?.message?.messageId === status?.message?.messageId) return;
  for (const artifact of artifacts)
    yield artifactUpdate(access, artifact, { append: false, lastChunk: true });
  const value = { taskId: access.id, contextId: access.contextId, status, metadata: undefined };
  yield { payload: { $case: 'statusUpdate', value } };
}

function artifactUpdate(
  { id: taskId, contextId }: TaskAccess,
  artifact: Artifact,
  place: { append: boolean; lastChunk: boolean },
): StreamResponse {
  return {
    payload: {
      $case: 'artifactUpdate',
      value: { taskId, contextId, artifact, ...place, metadata: undefined },
    },
  };
}
