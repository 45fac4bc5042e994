import { escapeHidden, sameJson, type Json, type JsonObject } from '@pawl/kernel';
import { InexactJsonError, parseExactJson } from '@pawl/schema';
import { useState, type ReactNode } from 'react';
import { readNumber } from './read-number.ts';

export interface ControlProps {
  readonly schema: JsonObject;
  readonly value: Json | undefined;
  /** An emptied control gives `undefined`. */
  readonly onChange: (value: Json | undefined) => void;
  readonly attributes: {
    readonly id: string;
    readonly required: boolean;
    readonly 'aria-describedby': string;
  };
}

export function TextControl({ value, onChange, attributes }: ControlProps): ReactNode {
  const [wasOneLine] = useState(typeof value === 'string' && /^[^\n]+$/.test(value));
  // A one-line input would drop line breaks. This one grows with its text.
  return (
    <textarea
      {...attributes}
      required={attributes.required && value !== ''}
      value={typeof value === 'string' ? value : ''}
      onChange={({ target }) => onChange(target.value || undefined)}
      // In an id or a name, Enter means "go on". Shift+Enter still breaks the line.
      onKeyDown={(event) => {
        if (!wasOneLine || event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
        if (event.defaultPrevented) return;
        event.preventDefault();
        event.currentTarget.form?.requestSubmit();
      }}
    />
  );
}

/** A browser's own number field drops the keys that it does not expect, so that `19,50` becomes 1950. */
export function NumberControl({ schema, value, onChange, attributes }: ControlProps): ReactNode {
  const [initial] = useState(typeof value === 'number' ? String(value) : '');
  const [problem, setProblem] = useState<string>();
  return (
    <>
      <input
        {...attributes}
        autoComplete="off"
        aria-invalid={problem !== undefined}
        defaultValue={initial}
        onChange={({ target }) => {
          const reading = readNumber(target.value, schema);
          target.setCustomValidity(reading.problem ?? '');
          setProblem(reading.problem);
          if (reading.problem === undefined) onChange(reading.value);
        }}
      />
      <small className="field-problem" aria-live="polite">
        {problem}
      </small>
    </>
  );
}

export function ChoiceControl({ schema, value, onChange, attributes }: ControlProps): ReactNode {
  const choices = Array.isArray(schema.enum) ? schema.enum : [true, false];
  const chosen = choices.findIndex((choice) => sameJson(choice, value));
  return (
    <select
      {...attributes}
      value={chosen < 0 ? '' : chosen}
      onChange={({ target }) => onChange(choices[Number.parseInt(target.value)])}
    >
      <option value="">{attributes.required ? 'Choose…' : 'Not set'}</option>
      {choices.map((choice, index) => (
        <option key={index} value={index}>
          {escapeHidden(labelOf(choice))}
        </option>
      ))}
    </select>
  );
}

export function JsonControl({ schema, value, onChange, attributes }: ControlProps): ReactNode {
  const [initial] = useState(() => (value === undefined ? '' : JSON.stringify(value, null, 2)));
  const isFree = Object.keys(schema).length === 0;
  return (
    <textarea
      {...attributes}
      className="code"
      spellCheck={false}
      placeholder={isFree ? 'Text, or JSON' : 'JSON'}
      defaultValue={initial}
      onChange={({ target }) => {
        target.setCustomValidity('');
        try {
          onChange(target.value.trim() === '' ? undefined : parseExactJson(target.value));
        } catch (error) {
          if (error instanceof InexactJsonError) target.setCustomValidity(error.message);
          else if (isFree && !/^\s*[[{"]/.test(target.value)) onChange(target.value);
          else target.setCustomValidity('This is not valid JSON.');
        }
      }}
    />
  );
}

function labelOf(choice: Json): string {
  if (typeof choice === 'boolean') return choice ? 'Yes' : 'No';
  return typeof choice === 'string' ? choice : JSON.stringify(choice);
}
