import type { Json, JsonObject } from '@pawl/kernel';
import { Plus, X } from 'lucide-react';
import { useId, useState, type ReactNode } from 'react';
import { hidesCharacters } from '../ui/hidden-characters.ts';
import { Inline, Text } from '../ui/text.tsx';
import { ChoiceControl, JsonControl, NumberControl, TextControl } from './controls.tsx';
import { initialValue, propertiesOf, schemaOf, shapeOf, textOf } from './schema.ts';

interface Props<V> {
  readonly schema: JsonObject;
  readonly value: V;
  readonly onChange: (value: V) => void;
  readonly required?: boolean;
}

type FieldProps = Props<Json | undefined> & { readonly label: string };

const CONTROLS = { text: TextControl, number: NumberControl, choice: ChoiceControl, json: JsonControl };

/** Edits a value by its JSON Schema. The browser checks what it can, and the gateway checks the rest. */
export function Field(props: FieldProps): ReactNode {
  const { label, schema, value, onChange, required = false } = props;
  const id = useId();
  const [shape] = useState(() => shapeOf(schema, value));
  const caption = (
    <>
      <Inline>{label}</Inline> {!required && <span className="muted">(optional)</span>}
    </>
  );
  const hint = (
    <small id={`${id}-hint`}>
      <Inline>{textOf(schema.description) ?? ''}</Inline>
    </small>
  );

  if (shape === 'object' || shape === 'list') {
    const changeObject = (object: JsonObject): void =>
      onChange(required || Object.values(object).some((each) => each !== undefined) ? object : undefined);
    return (
      <fieldset className="stack">
        <legend>{caption}</legend>
        {schema.description !== undefined && hint}
        {shape === 'list' ? (
          <ListFields {...props} />
        ) : (
          <Fields
            schema={schema}
            value={schemaOf(value)}
            onChange={changeObject}
            required={required || value !== undefined}
          />
        )}
      </fieldset>
    );
  }
  const Control = CONTROLS[shape];
  return (
    <div className="field">
      <label htmlFor={id}>{caption}</label>
      <Control
        {...{ schema, value, onChange }}
        attributes={{ id, required, 'aria-describedby': `${id}-hint` }}
      />
      {hint}
      {typeof value === 'string' && hidesCharacters(value) && <Text code>{value}</Text>}
    </div>
  );
}

/** A field for each property. One that the schema does not know is kept, and can be edited too. */
export function Fields({ schema, value, onChange, required = true }: Props<JsonObject>): ReactNode {
  return propertiesOf(schema, value).map(({ key, ...property }) => (
    <Field
      key={key}
      {...property}
      required={required && property.required}
      onChange={(changed) => onChange({ ...value, [key]: changed })}
    />
  ));
}

function ListFields({ label, schema, value, onChange }: FieldProps): ReactNode {
  const inner = schemaOf(schema.items);
  // Rows keep their keys, so that removing one leaves the others' controls as they are.
  const [rows, setRows] = useState(() =>
    (Array.isArray(value) ? value : []).map((item: Json | undefined, key) => ({ key, item })),
  );
  const change = (changed: typeof rows): void => {
    setRows(changed);
    onChange(changed.map(({ item }) => item ?? null));
  };
  const add = (): void => change([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, item: initialValue(inner) }]);
  return (
    <>
      {rows.map(({ key, item }, index) => (
        <div key={key} className="list-row">
          <Field
            label={`${label} ${index + 1}`}
            schema={inner}
            value={item}
            required
            onChange={(changed) => change(rows.with(index, { key, item: changed }))}
          />
          <button
            type="button"
            className="icon"
            aria-label={`Remove ${label} ${index + 1}`}
            onClick={() => change(rows.toSpliced(index, 1))}
          >
            <X />
          </button>
        </div>
      ))}
      <button type="button" className="fit" aria-label={`Add to ${label}`} onClick={add}>
        <Plus /> Add
      </button>
    </>
  );
}
