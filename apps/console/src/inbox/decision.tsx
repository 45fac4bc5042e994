import type { Task } from '@pawl/client';
import { sameJson, type Json } from '@pawl/kernel';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { path, post } from '../api/request.ts';
import { Field, Fields } from '../form/field.tsx';
import { initialValue, schemaOf, shapeOf } from '../form/schema.ts';
import { Form } from '../ui/form.tsx';
import { count } from '../ui/format.ts';
import { Problem } from '../ui/notice.tsx';
import { useToast } from '../ui/toasts.tsx';
import { stillNeeded, type Choice } from './choices.ts';
import { gistOf, plainly, titleOf } from './wording.ts';

interface Props {
  readonly task: Task;
  readonly choice: Choice;
  /** False while the task is closed, changed or someone else's. The form then cannot be sent. */
  readonly isOffered: boolean;
  readonly comment: string;
  readonly onComment: (comment: string) => void;
  readonly onCancel: () => void;
  readonly onDone: () => void;
}

/** The second step of a choice: what it will do, whatever it asks for, and a comment. */
export function Decision({
  task,
  choice,
  isOffered,
  comment,
  onComment,
  onCancel,
  onDone,
}: Props): ReactNode {
  const { action, asks } = choice;
  const [initial] = useState<Json | undefined>(
    task.kind === 'approval' ? task.call.args : initialValue(task.schema),
  );
  const [value, setValue] = useState(initial);
  const toast = useToast();
  const queries = useQueryClient();
  const refresh = (): void => void queries.invalidateQueries({ queryKey: ['tasks'] });
  const needed = stillNeeded(task, choice);
  const consequence =
    needed > 0 ? `It needs ${count(needed, 'more approval')} after yours.` : choice.consequence;

  const decide = useMutation({
    mutationFn: () =>
      post(path`/v1/tasks/${task.id}/${action}`, {
        revision: task.revision,
        comment: comment.trim() || undefined,
        ...(asks && { [asks]: value ?? null }),
      }),
    onSuccess() {
      toast(`${choice.done}: ${[titleOf(task), asks ? '' : gistOf(task)].filter(Boolean).join(' · ')}`);
      refresh();
      // The person may have moved on while the answer was on its way.
      if (location.pathname === path`/inbox/${task.id}`) onDone();
    },
    onError: refresh,
  });
  return (
    <Form
      className="stack"
      aria-label={choice.label}
      ref={focusFirstField}
      action={decide}
      onSubmit={() => isOffered && decide.mutate()}
      onKeyDown={({ key }) => key === 'Escape' && onCancel()}
    >
      {isOffered && (
        <p>
          <b>{choice.label}.</b> {consequence}
        </p>
      )}
      {asks && (
        <div className="asked stack">
          {shapeOf(task.schema, initial) === 'object' ? (
            <Fields schema={task.schema} value={schemaOf(value)} onChange={setValue} />
          ) : (
            <Field
              label={task.kind === 'input' ? 'Your answer' : asks === 'args' ? 'Details' : 'The result'}
              schema={task.schema}
              value={value}
              onChange={setValue}
              required={task.kind !== 'unknown-outcome'}
            />
          )}
        </div>
      )}
      <label className="field">
        <span>
          Comment <span className="muted">(optional)</span>
        </span>
        <input value={comment} onChange={({ target }) => onComment(target.value)} />
      </label>
      <Problem error={isOffered && decide.error && plainly(decide.error, task.id)} />
      <div className="choices">
        <button
          className={choice.style === 'danger' ? 'primary danger' : 'primary'}
          disabled={!isOffered || (asks === 'args' && sameJson(value, initial))}
          // It appears under the pointer, where the second half of a double click would confirm unread.
          onClick={(event) => event.detail > 1 && event.preventDefault()}
        >
          {choice.confirm} <kbd aria-hidden>{asks ? 'Ctrl Enter' : 'Enter'}</kbd>
        </button>
        <button type="button" onClick={onCancel}>
          Cancel
        </button>
      </div>
    </Form>
  );
}

function focusFirstField(form: HTMLFormElement | null): void {
  // On a phone this would raise the keyboard over the details that are being decided.
  if (matchMedia('(pointer: coarse)').matches) return;
  form?.querySelector<HTMLElement>('input, textarea, select')?.focus();
}
