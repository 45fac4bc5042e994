import { sameJson, type Json, type JsonObject } from '@pawl/kernel';
import { useState, type ReactNode } from 'react';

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
  // A one-line input would drop line breaks. This one grows with its text.
  return (
    <textarea
      {...attributes}
      required={attributes.required && value !== ''}
      value={typeof value === 'string' ? value : ''}
      onChange={({ target }) => onChange(target.value || undefined)}
    />
  );
}

export function NumberControl({ schema, value, onChange, attributes }: ControlProps): ReactNode {
  const bound = (limit: Json | undefined): number | undefined =>
    typeof limit === 'number' ? limit : undefined;
  const [initial] = useState(bound(value));
  return (
    <input
      {...attributes}
      type="number"
      step={schema.type === 'integer' ? 1 : 'any'}
      min={bound(schema.minimum)}
      max={bound(schema.maximum)}
      defaultValue={initial}
      onChange={({ target }) => onChange(target.value === '' ? undefined : target.valueAsNumber)}
      // Scrolling past a focused field must not change an amount.
      onWheel={({ currentTarget }) => currentTarget.blur()}
    />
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
          {labelOf(choice)}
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
          onChange(target.value.trim() === '' ? undefined : (JSON.parse(target.value) as Json));
        } catch {
          if (isFree && !/^\s*[[{"]/.test(target.value)) onChange(target.value);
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
