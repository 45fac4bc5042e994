import { expect, test } from 'vitest';
import { expectProblem, serve, spec } from './gateway.fixture.ts';

test('new content gets the next version, and the same content keeps its own', async () => {
  const { post } = await serve();
  const publish = async (fields) => (await post('/v1/definitions', spec('scribe', fields))).body;
  expect(await publish('')).toEqual({ kind: 'agent', ref: 'scribe', version: 1, notices: [] });
  expect((await publish('maxTokens: 9')).version).toBe(2);
  expect((await publish('')).version).toBe(1);
});

test('a gate is published with a notice if it covers no tool, and needs no mode', async () => {
  const { post } = await serve();
  const noticesOf = async (gate) => {
    const gated = spec('scribe', `allowedToolNamespaces: [shop]\napprovalNamespaces: [${gate}]`);
    return (await post('/v1/definitions', gated)).body.notices;
  };
  expect(await noticesOf('shop')).toEqual([]);
  expect(await noticesOf('shops')).toEqual([expect.stringMatching(/"shops" covers no tool/)]);
});

test('an invalid definition is refused with its file and line', async () => {
  const { post } = await serve();
  const answer = await post('/v1/definitions', spec('scribe', 'approvalNamespace: [shop]'));
  expectProblem(answer, 422, 'INVALID_DEFINITION', /^scribe\/SKILL.md:6:1: .*approvalNamespaces/);
  expectProblem(await post('/v1/definitions', { file: 'a.md' }), 400, 'INVALID_INPUT', /^source is required/);
});

test('capabilities list the registered tools with their schemas', async () => {
  const { get } = await serve();
  const { items, next } = (await get('/v1/capabilities')).body;
  expect(next).toBeNull();
  expect(items.find(({ name }) => name === 'shop:refund')).toMatchObject({
    description: 'Refunds an order.',
    schema: { properties: { order: { type: 'number' } } },
  });
});
