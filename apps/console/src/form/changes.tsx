import { isJsonObject, sameJson, type Json, type JsonObject } from '@pawl/kernel';
import type { ReactNode } from 'react';
import { Inline } from '../ui/text.tsx';
import { own, propertiesOf } from './schema.ts';

interface Versions {
  readonly schema: JsonObject;
  readonly before: Json | undefined;
  readonly after: Json | undefined;
}

interface Change extends Omit<Versions, 'schema'> {
  readonly labels: readonly string[];
}

/** Each value that an edit changes, as it was and as it will be sent. */
export function Changes(versions: Versions): ReactNode {
  return (
    <dl className="properties changes" aria-label="Your changes">
      {changesOf(versions, []).map(({ labels, before, after }, index) => (
        <div key={index}>
          <dt>
            <Inline>{labels.join(' › ') || 'Details'}</Inline>
          </dt>
          <dd>
            <Inline>{exactly(before)}</Inline> →{' '}
            <b>
              <Inline>{exactly(after)}</Inline>
            </b>
          </dd>
        </div>
      ))}
    </dl>
  );
}

function changesOf({ schema, before, after }: Versions, labels: readonly string[]): Change[] {
  if (sameJson(before, after)) return [];
  if (!isJsonObject(before) || !isJsonObject(after)) return [{ labels, before, after }];
  return propertiesOf(schema, { ...before, ...after }).flatMap(({ key, label, schema: inner }) =>
    changesOf({ schema: inner, before: own(before, key), after: own(after, key) }, [...labels, label]),
  );
}

/** As JSON, a line break or a stray space can be seen. A number with one decimal gets two, as amounts have. */
function exactly(value: Json | undefined): string {
  if (value === undefined) return 'not set';
  return JSON.stringify(value).replace(/^-?\d+\.\d$/, '$&0');
}
