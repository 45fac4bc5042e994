import { once } from 'node:events';
import type { Task } from '@pawl/client';
import { PawlError } from '@pawl/kernel';
import pLimit from 'p-limit';
import type { Connection } from '../connection/connection.ts';
import { openTask } from '../open-task.ts';
import { describeCall, howToDecide, headline } from '../show/task.ts';
import { say } from '../terminal/output.ts';
import { ask, hasTerminal } from '../terminal/question.ts';
import { indent } from '../terminal/text.ts';
import { detailColumn } from './narrator.ts';
import { questionFor, type Answer } from './questions.ts';

/** Decides the task that has just been shown, or leaves it to others. The signal aborts when it closes. */
export type Approver = (margin: string, closed: AbortSignal, task: Task) => Promise<Answer | undefined>;

/** The person at the terminal. Without a terminal, stdin is never read. */
export const terminalApprover: Approver = async (margin, closed, task) => {
  const { prompt, read } = questionFor(task);
  return hasTerminal() ? ask(`${margin}${prompt} `, read, closed) : undefined;
};

/** Puts the tasks of a followed run before an approver, one at a time. */
export class Approvals {
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly connection: Connection,
    private readonly approver: Approver,
  ) {}

  /** Resolves when the task needs no more attention here. The signal aborts when it closes. */
  askAbout(id: string, depth: number, closed: AbortSignal): Promise<void> {
    return this.inTurn(async () => {
      // A history also holds tasks that were closed long ago.
      const task = await openTask(this.connection, id);
      if (task && !closed.aborted) await this.present(task, detailColumn(depth), closed);
    });
  }

  private async present(task: Task, column: number, closed: AbortSignal): Promise<void> {
    const margin = column + 2;
    say(indent(`? ${headline(task)}`, column), 'yellow');
    say(indent(describeCall(task), margin));
    const answer = await this.approver(' '.repeat(margin), closed, task);
    const decided = answer !== undefined && (await this.decide(task, answer));
    const needsMore =
      answer?.action === 'approve' && task.approvals.length + 1 < (task.approvalsRequired ?? 1);
    if (closed.aborted) return;
    // The next question waits until this decision has been printed from the run's history.
    if (decided && !needsMore) await once(closed, 'abort');
    else say(indent(`Waiting for one of:\n${indent(howToDecide(task), 2)}`, margin));
  }

  private async decide({ id, revision }: Task, answer: Answer): Promise<boolean> {
    try {
      await this.connection.use(({ tasks }) =>
        answer.action === 'reply'
          ? tasks.reply(id, { value: answer.value, revision })
          : tasks[answer.action](id, { comment: answer.comment, revision }),
      );
      return true;
    } catch (error) {
      if (!(error instanceof PawlError)) throw error;
      say(error.message, 'red');
      return false;
    }
  }
}
