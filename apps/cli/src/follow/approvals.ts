import { once } from 'node:events';
import type { Task } from '@pawl/client';
import { PawlError } from '@pawl/kernel';
import pLimit from 'p-limit';
import { hasCode } from '../has-code.ts';
import type { Link } from '../link/link.ts';
import { describeCall, howToDecide, timing } from '../show/task.ts';
import { say } from '../terminal/output.ts';
import { ask, hasTerminal } from '../terminal/question.ts';
import { indent } from '../terminal/text.ts';
import { detailColumn } from './narrator.ts';
import { QUESTIONS, type Answer } from './questions.ts';

/** Decides the task that has just been shown, or leaves it to others. The signal aborts when it closes. */
export type Approver = (margin: string, closed: AbortSignal, task: Task) => Promise<Answer | undefined>;

/** The person at the terminal. Without a terminal, stdin is never read. */
export const person: Approver = async (margin, closed, { kind }) => {
  const { prompt, read } = QUESTIONS[kind];
  return hasTerminal() ? ask(`${margin}${prompt} `, read, closed) : undefined;
};

/** Puts the tasks of a followed run before an approver, one at a time. */
export class Approvals {
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly link: Link,
    private readonly approver: Approver,
  ) {}

  /** Resolves when the task needs no more attention here. The signal aborts when it closes. */
  attend(id: string, depth: number, closed: AbortSignal): Promise<void> {
    return this.inTurn(async () => {
      const task = await this.openTask(id);
      if (task && !closed.aborted) await this.present(task, detailColumn(depth), closed);
    });
  }

  private async present(task: Task, column: number, closed: AbortSignal): Promise<void> {
    const margin = column + 2;
    say(indent(`? ${task.call.tool} ${QUESTIONS[task.kind].heading}: ${timing(task)}`, column), 'yellow');
    say(indent(describeCall(task), margin));
    const answer = await this.approver(' '.repeat(margin), closed, task);
    const decided = answer !== undefined && (await this.decide(task, answer));
    if (closed.aborted) return;
    // The next question waits until this decision has been told.
    if (decided) await once(closed, 'abort');
    else say(indent(`Waiting for one of:\n${indent(howToDecide(task), 2)}`, margin));
  }

  /** A history also holds tasks that were closed long ago. */
  private async openTask(id: string): Promise<Task | undefined> {
    try {
      return await this.link.use(({ tasks }) => tasks.get(id));
    } catch (error) {
      if (hasCode(error, 'TASK_NOT_FOUND')) return undefined;
      throw error;
    }
  }

  private async decide({ id, revision }: Task, answer: Answer): Promise<boolean> {
    try {
      await this.link.use(({ tasks }) =>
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
