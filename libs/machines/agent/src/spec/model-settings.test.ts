import { describe, expect, test } from 'vitest';
import { parseSpec, specDefaultsSchema, targetOf } from './index.ts';

const BASE = { provider: 'anthropic', model: 'usual', maxIterations: 5 };
const parse = (fields, defaults = {}) =>
  parseSpec(`---\n${JSON.stringify({ name: 'clerk', ...fields })}\n---\nHelp.`, { ...BASE, ...defaults });
const problemOf = (fields) => parse(fields).problems?.[0].message;
const target = (fields, defaults?) => targetOf(parse(fields, defaults).spec);

const GATEWAY = {
  baseURL: 'https://gateway.example',
  secretRef: 'GATEWAY',
  headers: { 'api-key': { secretRef: 'TEAM' } },
  providerOptions: { service_tier: 'auto' },
};
const TUNING = { temperature: 0, reasoningEffort: 'none' };

test.each([
  ...['messages', 'input', 'contents', 'system', 'instructions', 'systemInstruction', 'system_instruction'],
  ...['tools', 'functions', 'model', 'Model', 'stream', 'stream_options', 'previous_response_id'],
])('providerOptions cannot set %s, in a spec, a fallback or the defaults', (key) => {
  const providerOptions = { [key]: null };
  expect(problemOf({ providerOptions })).toContain(`${key} cannot be set`);
  expect(problemOf({ fallbacks: [{ providerOptions }] })).toContain(`${key} cannot be set`);
  expect(specDefaultsSchema.safeParse({ ...BASE, providerOptions }).success).toBe(false);
});

test.each([
  [{ headers: { 'x-a': 'one\r\nx-b: two' } }, 'must be one line'],
  [{ headers: { 'x-a: 1\nx-b': 'two' } }, 'is not the name of a header'],
  [{ headers: { 'Content-Length': '1' } }, 'describes the connection or the body'],
  [{ headers: { 'Proxy-Authorization': { secretRef: 'PROXY' } } }, 'describes the connection or the body'],
  [{ headers: { 'x-a': '1', 'X-A': '2' } }, 'is given twice'],
  [{ headers: { Authorization: 'Bearer hunter2' } }, 'Write { secretRef: NAME }'],
  [{ headers: { 'x-a': { secretRef: 'sk-hunter2' } } }, 'secret'],
  [{ temperature: 2.5 }, 'temperature'],
  [{ reasoningEffort: 'max' }, 'reasoningEffort'],
  [{ fallbacks: [{}] }, 'is empty'],
  [{ fallbacks: [{ provider: 'openai' }] }, 'Fallback 1 cannot be used: model is missing'],
  [{ fallbacks: [{ api: 'chat' }] }, 'api applies only to the provider openai'],
  [{ fallbacks: [{ model: 'b', fallbacks: [] }] }, 'fallbacks'],
])('%j is refused', (fields, words) => {
  expect(problemOf(fields)).toContain(words);
  expect(problemOf(fields)).not.toContain('hunter2');
});

test('a temperature that Anthropic will not be sent gets a notice', () => {
  expect(parse({ temperature: 0.2, reasoningEffort: 'low' }).notices).toEqual([
    expect.stringContaining('no temperature'),
  ]);
});

describe('the defaults', () => {
  const defaults = { ...GATEWAY, ...TUNING, fallbacks: [{ provider: 'gemini', model: 'g' }] };

  test("reach a spec at the default endpoint, under the spec's own", () => {
    expect(target({ headers: { 'X-Team': 'a' } }, defaults)).toEqual({
      ...defaults,
      provider: 'anthropic',
      model: 'usual',
      headers: { ...GATEWAY.headers, 'x-team': 'a' },
    });
    expect(target({ fallbacks: [] }, defaults).fallbacks).toBeUndefined();
  });

  test('give another endpoint no key, header, option or fallback', () => {
    const elsewhere = { provider: 'anthropic', model: 'usual', baseURL: 'https://other.example' };
    expect(target(elsewhere, defaults)).toEqual({ ...elsewhere, ...TUNING });
    expect(target({ provider: 'openai', model: 'm' }, defaults)).toEqual({ provider: 'openai', model: 'm' });
  });

  test('are refused if a fallback of theirs lacks a model', () => {
    const { error } = specDefaultsSchema.safeParse({ ...BASE, fallbacks: [{ provider: 'gemini' }] });
    expect(error.issues).toMatchObject([{ path: ['fallbacks', 0] }]);
  });
});

describe('a fallback', () => {
  const limits = { maxTokens: 500, contextTokens: 9000, fileTypes: ['image/*'] };
  const resolved = (fallback) =>
    target({ ...GATEWAY, ...TUNING, ...limits, model: 'own', fallbacks: [fallback] }).fallbacks[0];

  test("that names only a model is at the spec's endpoint, without its tuning", () => {
    expect(resolved({ model: 'b' })).toEqual({ provider: 'anthropic', model: 'b', ...GATEWAY, ...limits });
  });

  test.each([{ baseURL: 'https://other.example' }, { provider: 'anthropic' }])(
    "at %j gets none of the spec's secrets",
    (place) => {
      expect(resolved(place)).toEqual({
        provider: 'anthropic',
        model: 'own',
        ...place,
        ...TUNING,
        ...limits,
      });
    },
  );

  test('at another provider gets no secret, even at the same URL', () => {
    const other = { provider: 'openai', model: 'b', baseURL: GATEWAY.baseURL };
    expect(resolved(other)).toEqual({ ...other, ...limits });
  });

  test("at the default endpoint gets the default key, and not the spec's", () => {
    const own = { provider: 'openai', model: 'm', secretRef: 'OWN', fallbacks: [{ provider: 'anthropic' }] };
    expect(target(own, GATEWAY).fallbacks).toEqual([{ provider: 'anthropic', model: 'usual', ...GATEWAY }]);
  });
});
