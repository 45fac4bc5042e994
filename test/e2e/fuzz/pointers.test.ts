import fc from 'fast-check';
import { expect } from 'vitest';
import { lookUp } from '../../../libs/machines/workflow/src/board/pointer.ts';
import { resolve } from '../../../libs/machines/workflow/src/board/template.ts';
import { attempt, fuzz, json, key, objectOf, soup } from './fuzz.fixture.ts';

const escaped = (step) => step.replace(/[~/]/g, (found) => (found === '~' ? '~0' : '~1'));

/** Every part of a value, by its RFC 6901 pointer. */
function partsOf(value, pointer = '') {
  const inner = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return new Map([
    [pointer, value],
    ...inner.flatMap(([step, part]) => [...partsOf(part, `${pointer}/${escaped(step)}`)]),
  ]);
}

fuzz(
  'a pointer finds what the value itself holds at that path, whether its steps are written or come from the board',
  { runs: 500, outcomes: ['found', 'missing'] },
  [json, fc.nat(), fc.array(key, { maxLength: 1 }), fc.boolean()],
  (value, choice, further, isWritten) => {
    const parts = partsOf(value);
    const path = [...parts.keys()][choice % parts.size] + further.map((step) => `/${escaped(step)}`).join('');
    const steps = path.split('/').slice(1);
    const board = {
      value,
      ...steps.map((step) => step.replace(/~[01]/g, (found) => (found === '~0' ? '~' : '/'))),
    };
    const pointer = steps
      .map((step, index) => (isWritten && !step.includes('{') ? `/${step}` : `/{${index}}`))
      .join('');

    const fallback = Symbol('default');
    expect(resolve({ $from: 'value', pointer, default: fallback }, board)).toBe(
      parts.has(path) ? parts.get(path) : fallback,
    );
    return parts.has(path) ? 'found' : 'missing';
  },
);

fuzz(
  'any pointer gives a part of the value at its own depth, nothing, or a clear error',
  { runs: 500, outcomes: ['found', 'missing', 'refused'] },
  [
    objectOf(json),
    json,
    fc.array(fc.oneof(key, soup([...'{}~01a', '{a}', '{constructor}'], 3)), { maxLength: 2 }),
  ],
  (others, value, steps) => {
    const pointer = steps.map((step) => `/${step}`).join('');
    const { value: found, refusal } = attempt(
      () => lookUp({ ...others, value }, 'value', pointer),
      'REFERENCE_ERROR',
    );
    if (refusal) return 'refused';
    if (found === undefined) return 'missing';
    const level = [...partsOf(value)].filter(
      ([path]) => path.split('/').length === pointer.split('/').length,
    );
    expect(level.map(([, part]) => part)).toContain(found);
    return 'found';
  },
);
