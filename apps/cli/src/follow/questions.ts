import type { Json, Task } from '@pawl/client';
import { isToStarter } from '@pawl/kernel';
import { InexactJsonError, parseExactJson } from '@pawl/schema';

export type Answer =
  | { readonly action: 'approve' | 'reject'; readonly comment?: string }
  | { readonly action: 'reply'; readonly value: Json };

/** How a kind of task is put to a person. */
interface Question {
  readonly prompt: string;
  /** Gives nothing for a line that is no answer, and throws an `InexactJsonError` for one that would change. */
  readonly read: (line: string) => Answer | undefined;
}

const QUESTIONS: Record<Task['kind'], Question> = {
  approval: {
    prompt: 'Approve? [y/n, and a comment if you like]',
    read: (line) => verdict(/^(?:(y|yes)|(n|no))(?:[\s,:]+(.+))?$/i, line),
  },
  input: { prompt: 'Your answer, as JSON:', read: reply },
  // A habitual "y" must not repeat a payment, so these answers are whole words.
  'unknown-outcome': {
    prompt: 'Run it again, supply its result, or fail it? [again / result <JSON> / fail]',
    read: (line) => verdict(/^(?:(again)|(fail))(?:[\s,:]+(.+))?$/i, line) ?? result(line),
  },
};

const FROM_AGENT: Question = {
  prompt: 'Your answer:',
  read: (line) => (line.trim() === '' ? undefined : { action: 'reply', value: line.trim() }),
};

export function questionFor(task: Task): Question {
  return isToStarter(task) ? FROM_AGENT : QUESTIONS[task.kind];
}

/** The pattern captures a yes, a no and a comment. */
function verdict(pattern: RegExp, line: string): Answer | undefined {
  const [, yes, no, comment] = pattern.exec(line.trim()) ?? [];
  return (yes ?? no) ? { action: yes ? 'approve' : 'reject', comment } : undefined;
}

function result(line: string): Answer | undefined {
  return reply(/^result\s+(.+)$/i.exec(line.trim())?.[1] ?? '');
}

function reply(json: string): Answer | undefined {
  try {
    return { action: 'reply', value: parseExactJson(json) };
  } catch (error) {
    if (error instanceof InexactJsonError) throw error;
    return undefined;
  }
}
