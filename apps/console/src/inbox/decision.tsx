import type { Task } from '@pawl/client';
import { sameJson, starterQuestionOf, type Json } from '@pawl/kernel';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { path, post } from '../api/request.ts';
import { Changes } from '../form/changes.tsx';
import { Field, Fields } from '../form/field.tsx';
import { initialValue, schemaOf, shapeOf } from '../form/schema.ts';
import { Form } from '../ui/form.tsx';
import { count } from '../ui/format.ts';
import { Problem } from '../ui/notice.tsx';
import { Inline } from '../ui/text.tsx';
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
  // An edit is shown beside the old values before it can be sent.
  const [isReviewing, setReviewing] = useState(false);
  const isEditing = asks === 'args' && !isReviewing;
  const canGoOn = isOffered && !(asks === 'args' && sameJson(value, initial));
  const toast = useToast();
  const queries = useQueryClient();
  const refresh = (): void => void queries.invalidateQueries({ queryKey: ['tasks'] });
  const suggestions = starterQuestionOf(task)?.options ?? [];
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
      tabIndex={-1}
      ref={isReviewing ? focusComment : asks === 'args' ? focusEditor : focusFirstField}
      action={decide}
      onSubmit={() => {
        if (!canGoOn) return;
        if (isEditing) setReviewing(true);
        else decide.mutate();
      }}
      onKeyDown={({ key }) => key === 'Escape' && onCancel()}
    >
      {isOffered && (
        <p>
          <b>{choice.label}.</b> {consequence}
        </p>
      )}
      {asks && (
        <div className="asked stack" hidden={isReviewing}>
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
          {suggestions.length > 0 && (
            <div className="row" role="group" aria-label="Suggested answers">
              {suggestions.map((suggestion, index) => (
                <button
                  key={index}
                  type="button"
                  aria-pressed={value === suggestion}
                  onClick={() => setValue(suggestion)}
                >
                  <Inline>{suggestion}</Inline>
                </button>
              ))}
            </div>
          )}
        </div>
      )}
      {isReviewing && <Changes schema={task.schema} before={initial} after={value} />}
      <label className="field">
        <span>
          Comment <span className="muted">(optional)</span>
        </span>
        <input name="comment" value={comment} onChange={({ target }) => onComment(target.value)} />
      </label>
      <Problem error={isOffered && decide.error && plainly(decide.error, task.id)} />
      <div className="choices">
        <button
          className={choice.style === 'danger' ? 'primary danger' : 'primary'}
          disabled={!canGoOn}
          // It appears under the pointer, where the second half of a double click would confirm unread.
          onClick={(event) => event.detail > 1 && event.preventDefault()}
        >
          {isEditing ? 'Review changes' : choice.confirm}{' '}
          <kbd aria-hidden>{asks && !isReviewing ? 'Ctrl Enter' : 'Enter'}</kbd>
        </button>
        {isReviewing && (
          <button type="button" onClick={() => setReviewing(false)}>
            Keep editing
          </button>
        )}
        <button type="button" onClick={onCancel}>
          Cancel
        </button>
      </div>
    </Form>
  );
}

function focusFirstField(form: HTMLFormElement | null): void {
  focus(form?.querySelector('input, textarea, select'));
}

function focusComment(form: HTMLFormElement | null): void {
  focus(form?.querySelector('[name=comment]'));
}

/** Among several fields, only the person knows which they mean. What they type must not land in another. */
function focusEditor(form: HTMLFormElement | null): void {
  const [only, another] = form?.querySelectorAll<HTMLElement>('.asked :is(input, textarea, select)') ?? [];
  focus(another ? form : only);
  if (!another && (only instanceof HTMLInputElement || only instanceof HTMLTextAreaElement)) only.select();
}

function focus(element: HTMLElement | null | undefined): void {
  // On a phone this would raise the keyboard over the details that are being decided.
  if (!matchMedia('(pointer: coarse)').matches) element?.focus();
}
