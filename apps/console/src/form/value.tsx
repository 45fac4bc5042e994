import { asFile, isJsonObject, sameJson, type Json, type JsonObject } from '@pawl/kernel';
import type { ReactNode } from 'react';
import { CodeWithFiles, FileView } from '../runs/files.tsx';
import { hidesCharacters } from '../ui/hidden-characters.ts';
import { useFirst } from '../ui/states.tsx';
import { Inline, Text } from '../ui/text.tsx';
import { own, propertiesOf, schemaOf, textOf } from './schema.ts';

interface Props<V> {
  readonly value: V;
  readonly schema?: JsonObject;
  /** An earlier version of an object. What differs from it is marked. */
  readonly was?: JsonObject;
  readonly depth?: number;
}

const ENTRIES = 50;
/** Deeper than this, indented labels leave no room for their values. */
const DEEPEST = 3;

/** JSON for people who do not read JSON, with the labels and hints of its schema. */
export function Value({ value, depth = 0, ...rest }: Props<Json | undefined>): ReactNode {
  if (value === undefined || value === null) return <i className="muted">none</i>;
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  if (typeof value === 'number') return String(value);
  if (typeof value === 'string')
    return value.trim() || hidesCharacters(value) ? <Text>{value}</Text> : <i className="muted">blank</i>;
  if (Object.keys(value).length === 0 && !rest.was) return <i className="muted">none</i>;
  const file = asFile(value);
  if (file && Object.keys(value).length === Object.keys(file).length) return <FileView file={file} />;
  if (file || depth > DEEPEST) return <CodeWithFiles value={value} />;
  return isJsonObject(value) ? (
    <Properties {...rest} value={value} depth={depth} />
  ) : (
    <Items {...rest} value={value} depth={depth} />
  );
}

function Properties({ value, schema = {}, was = value, depth = 0 }: Props<JsonObject>): ReactNode {
  const present = propertiesOf(schema, { ...was, ...value }).filter((each) => each.value !== undefined);
  const [shown, more] = useFirst(present, ENTRIES);
  return (
    <>
      <dl className="properties">
        {shown.map(({ key, label, schema: inner }) => {
          const changed = !sameJson(own(was, key), own(value, key));
          const hint = textOf(inner.description);
          return (
            <div key={key} className={changed ? 'changed' : undefined}>
              <dt>
                <Inline>{label}</Inline>
              </dt>
              <dd>
                <Value value={own(value, key)} schema={inner} depth={depth + 1} />
                {changed && (
                  <div className="was">
                    Was: <Value value={own(was, key)} schema={inner} depth={depth + 1} />
                  </div>
                )}
                {hint && (
                  <small>
                    <Inline>{hint}</Inline>
                  </small>
                )}
              </dd>
            </div>
          );
        })}
      </dl>
      {more}
    </>
  );
}

function Items({ value, schema = {}, depth = 0 }: Props<Json[]>): ReactNode {
  const [shown, more] = useFirst(value, ENTRIES);
  return (
    <>
      <ol className="items">
        {shown.map((item, index) => (
          <li key={index}>
            <Value value={item} schema={schemaOf(schema.items)} depth={depth + 1} />
          </li>
        ))}
      </ol>
      {more}
    </>
  );
}
