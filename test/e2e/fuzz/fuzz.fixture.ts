import { runInNewContext } from 'node:vm';
import { isJsonObject, PawlError } from '@pawl/kernel';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const SCALE = setting('PAWL_FUZZ_SCALE');
const SEED = setting('PAWL_FUZZ_SEED');

function setting(name) {
  const text = process.env[name] || '1';
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new Error(`${name} must be a whole number from 1, not "${text}".`);
  return Number(text);
}

const inherited = () => [Object, Array, Function, String].flatMap((type) => Reflect.ownKeys(type.prototype));

/**
 * Checks `runs` generated cases, none of which may hang or add to a prototype. A check names the outcome of its case,
 * and each of `outcomes` must occur, so a generator that reaches only one side of a parser fails too.
 */
export function fuzz(title, { runs, outcomes = [] }, arbitraries, check) {
  test(title, { timeout: 0 }, () => {
    const [before, seen, numRuns] = [inherited(), new Set(), runs * SCALE];
    let latest;
    const property = fc.property(...arbitraries, (...values) => {
      latest = values;
      seen.add(check(...values));
    });
    const work = () => fc.assert(property, { seed: SEED, numRuns, includeErrorInReport: true });
    try {
      // Vitest's timeout cannot stop a loop that never yields, and this one can.
      runInNewContext('work()', { work }, { timeout: 60_000 + numRuns * 50, displayErrors: false });
    } catch (error) {
      if (error.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      throw new Error(`This case did not end: ${fc.stringify(latest)}`, { cause: error });
    }
    expect(inherited()).toEqual(before);
    expect(outcomes.filter((outcome) => !seen.has(outcome))).toEqual([]);
  });
}

/** Gives `{ value }`, or `{ refusal }` for a clear error of that code or class. Any other error is thrown on. */
export function attempt(work, expected) {
  try {
    return { value: work() };
  } catch (error) {
    const isRefusal =
      typeof expected === 'string'
        ? error instanceof PawlError && error.code === expected
        : error instanceof expected;
    if (!isRefusal) throw error;
    expectClear(error.message);
    return { refusal: error.message };
  }
}

/** The CEL library calls the type of what an empty optional holds 'undefined'. */
const ACCIDENT =
  /Cannot (read propert|convert|destructure|mix)|is not (a function|iterable)|call stack|\[object \w+\]|Invalid input|(?<!type ')undefined/;

/** A message for a person: short, and not the words of an accident that was caught. */
export function expectClear(message) {
  expect(message).toMatch(/^\S.{9,1500}$/s);
  expect(ACCIDENT.test(message), message).toBe(false);
}

export function expectProblemsIn(source, problems) {
  expect(problems).not.toEqual([]);
  for (const { line = 1, message } of problems) {
    expectClear(message);
    expect(line).toBeGreaterThanOrEqual(1);
    expect(line).toBeLessThanOrEqual(source.split(/\r\n?|\n/).length);
  }
}

/** Plain data that a journal gives back as it was, and that UTF-8 can hold. */
export function expectStorable(value) {
  const faults = [];
  const visit = (part) => {
    if (typeof part === 'object' && part !== null) {
      if (![Object.prototype, Array.prototype].includes(Object.getPrototypeOf(part))) faults.push(part);
      Object.entries(part).flat().forEach(visit);
    } else if (
      typeof part === 'string' ? !part.isWellFormed() : typeof part === 'number' && !isFinite(part)
    ) {
      faults.push(part);
    }
  };
  visit(value);
  expect(faults).toEqual([]);
}

/** `toEqual` takes a key named `constructor` for a type. */
export function expectSameJson(actual, expected) {
  const sorted = (_, part) =>
    isJsonObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part;
  expect(JSON.stringify(actual, sorted)).toBe(JSON.stringify(expected, sorted));
}

export const soup = (pieces, maxLength) =>
  fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: 'max' });

export const key = fc.constantFrom(
  ...['a', 'b', '0', '1', '01', '-', '', ' ', 'é', 'a/b', '~0', '~1', '{a}', 'length'],
  ...['__proto__', 'constructor', 'prototype', 'toString'],
);
export const text = soup([...'ab1 \n\t"\'\\#:-{}[]$&*|%é😀\u00A0\u2028', '---', '${'], 8);
export const objectOf = (value) => fc.array(fc.tuple(key, value), { maxLength: 4 }).map(Object.fromEntries);

const jsonOf = (scalar) =>
  fc.letrec((tie) => ({
    json: fc.oneof({ maxDepth: 3 }, scalar, fc.array(tie('json'), { maxLength: 3 }), objectOf(tie('json'))),
  })).json;
const scalar = fc.oneof(text, key, fc.constantFrom(null, true, false, 0, 1, -1, 0.5, 2 ** 53, 1e300));
export const json = jsonOf(scalar);

const nested = (depth) => (depth === 0 ? 1 : [nested(depth - 1)]);
const awkward = fc.constantFrom(
  { length: { toString: 0 } },
  '\uD800',
  'a\uDC00',
  '\0',
  Infinity,
  -Infinity,
  'x'.repeat(3000),
  nested(70),
);
const anything = fc.oneof(awkward, scalar, jsonOf(fc.oneof(scalar, awkward)));

/** As `JSON.stringify`, but an infinite number is written as one that is too large to read. */
export const jsonText = (value, space?) =>
  JSON.stringify(
    value,
    (_, part) => (Math.abs(typeof part === 'number' && part) === Infinity ? `<${part}>` : part),
    space,
  ).replace(/"<(-?)Infinity>"/g, (_, sign) => `${sign}1e999`);

function* slotsIn(container) {
  for (const [name, part] of Object.entries(container)) {
    yield [container, name];
    if (typeof part === 'object' && part !== null) yield* slotsIn(part);
  }
}

const put = (container, name, value) =>
  Object.defineProperty(container, name, { value, enumerable: true, writable: true, configurable: true });

const CHANGES = {
  replace: ([container, name], { value }) => put(container, name, value),
  copy: ([container, name], { other }) => put(container, name, other),
  remove: ([container, name]) =>
    Array.isArray(container) ? container.splice(name, 1) : delete container[name],
  add: ([container], { name, value }) =>
    Array.isArray(container) ? container.push(value) : put(container, name, value),
  rename([container, old], { name }) {
    if (Array.isArray(container)) return;
    const value = container[old];
    delete container[old];
    put(container, name, value);
  },
};

/** One of `samples` with one or two parts changed. Most of it stays valid, so the checks that come late are reached. */
export function mutated(...samples) {
  const place = fc.noBias(fc.nat(9999));
  const change = fc.tuple(fc.constantFrom(...Object.keys(CHANGES)), place, place, key, anything);
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(change, { minLength: 1, maxLength: 2 }))
    .map(([sample, changes]) => {
      const result = structuredClone(sample);
      for (const [how, at, from, name, value] of changes) {
        const slots = [...slotsIn(result)];
        if (slots.length === 0) break;
        const [source, field] = slots[from % slots.length];
        CHANGES[how](slots[at % slots.length], { name, ...structuredClone({ value, other: source[field] }) });
      }
      return result;
    });
}

/** Text or bytes, in which a stretch has given way to `insertion`. */
export const spliced = (original, insertion) =>
  fc.tuple(original, fc.noBias(fc.nat(9999)), fc.nat(4), insertion).map(([whole, place, removed, added]) => {
    const at = place % (whole.length + 1);
    const parts = [whole.slice(0, at), added, whole.slice(at + removed)];
    return typeof whole === 'string' ? parts.join('') : Buffer.concat(parts);
  });
