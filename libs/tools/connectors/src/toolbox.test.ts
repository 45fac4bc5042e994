import { getEventListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { LIMITS } from '@pawl/kernel';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { callContext, coded } from './call.fixture.ts';
import { ToolError } from './define.ts';
import { createToolbox } from './toolbox.ts';

function call(run, { input, args = {}, tool = 'stock:count', ...context } = {}) {
  const operations = { count: { description: 'Counts.', input, run } };
  return createToolbox([{ namespace: 'stock', operations }]).call(tool, args, callContext(context));
}

const nested = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], 0);
const circular = {};
circular.self = circular;

test('a handler gets the parsed arguments and the context of its call', async () => {
  const input = z.object({
    sku: z.string().transform(async (sku) => sku.toUpperCase()),
    n: z.int().default(1),
  });
  const outcome = await call(
    (args, { context, runId, idempotencyKey }) => [args, context, runId, idempotencyKey],
    {
      input,
      args: { sku: 'a' },
      context: { tenant: 't' },
    },
  );
  expect(outcome).toEqual({ ok: true, value: [{ sku: 'A', n: 1 }, { tenant: 't' }, 'r1', 'r1/1/0'] });
});

test.each([
  ['zod', z.object({ sku: z.string() })],
  ['JSON Schema', { type: 'object', properties: { sku: { type: 'string' } } }],
])('arguments that break a %s input never reach the handler', async (_, input) => {
  const run = vi.fn();
  expect(await call(run, { input, args: { sku: 1 } })).toEqual(
    coded('TOOL_INVALID_ARGUMENTS', expect.stringMatching(/stock:count.*sku.*string/)),
  );
  expect(run).not.toHaveBeenCalled();
});

test('an unknown tool is unresolved', async () => {
  expect(await call(vi.fn(), { tool: 'stock:x' })).toEqual(coded('TOOL_UNRESOLVED', expect.any(String)));
});

test('a check finds what would stop a call, and runs no handler', async () => {
  const run = vi.fn();
  const input = z.object({ sku: z.string() });
  const toolbox = createToolbox([
    { namespace: 'stock', operations: { count: { description: 'Counts.', input, run } } },
  ]);

  expect(await toolbox.check('stock:count', { sku: 'a' })).toBeUndefined();
  expect(await toolbox.check('stock:count', { sku: 1 })).toEqual(
    coded('TOOL_INVALID_ARGUMENTS', expect.stringContaining('sku')),
  );
  expect(await toolbox.check('stock:x', {})).toEqual(coded('TOOL_UNRESOLVED', expect.any(String)));
  expect(run).not.toHaveBeenCalled();
});

test('a schema whose own code throws fails a check as it fails a call', async () => {
  const input = z.object({}).transform(() => {
    throw new Error('down');
  });
  const toolbox = createToolbox([
    { namespace: 'stock', operations: { count: { description: 'Counts.', input, run: vi.fn() } } },
  ]);
  expect(await toolbox.check('stock:count', {})).toEqual(await call(vi.fn(), { input }));
});

test('a handler cannot change the arguments or the context of later calls', async () => {
  const given = { input: { type: 'object' }, args: { list: [] }, context: { list: [] } };
  expect(await call((args, { context }) => args.list.push(1) + context.list.push(1), given)).toEqual({
    ok: true,
    value: 2,
  });
  expect([given.args, given.context]).toEqual([{ list: [] }, { list: [] }]);
});

test.each([
  new ToolError('NO_STOCK', 'sold out'),
  Object.assign(new Error('sold out'), { name: 'ToolError', code: 'NO_STOCK' }),
  { name: 'ToolError', code: 'NO_STOCK', message: 'sold out' },
])('a ToolError, whoever made it, keeps its code and is not retried (%#)', async (error) => {
  expect(await call(() => Promise.reject(error))).toEqual(coded('NO_STOCK', 'sold out'));
});

test.each([
  [Object.assign(new Error('reset'), { code: 'ECONNRESET' }), 'reset'],
  [Object.assign(new Error('no code'), { name: 'ToolError' }), 'no code'],
  [AbortSignal.abort().reason, 'This operation was aborted'],
  ['text', 'text'],
  [Object.create(null), 'stock:count failed without a message'],
  [undefined, 'stock:count failed without a message'],
])('any other throw is transient (%#)', async (error, message) => {
  expect(await call(() => Promise.reject(error))).toEqual({
    ...coded('TOOL_FAILED', message),
    retry: 'transient',
  });
});

test('a long message is cut and well formed', async () => {
  const { error } = await call(() => Promise.reject(new Error(`\uD800${'x'.repeat(100_000)}`)));
  expect(error.message).toMatch(new RegExp(`^\uFFFDx{${LIMITS.errorChars - 1}}\n\\[cut`));
});

test.each([
  [undefined, null],
  [
    { at: new Date(0), gone: undefined, half: 'a\uD800\0' },
    { at: '1970-01-01T00:00:00.000Z', half: 'a\uFFFD\0' },
  ],
  [nested(LIMITS.nesting), nested(LIMITS.nesting)],
])('a result becomes well-formed JSON (%#)', async (result, value) => {
  expect(await call(() => result)).toStrictEqual({ ok: true, value });
});

test.each([
  ['a Map', () => new Map([[1, 2]]), /Map/],
  ['a promise that was not awaited', () => ({ rows: Promise.resolve() }), /Promise at "rows"/],
  ['NaN', () => ({ total: NaN }), /NaN at "total"/],
  ['a cycle', () => circular, /circular/],
  ['one level too many', () => nested(LIMITS.nesting + 1), /nests deeper/],
  ['more levels than the stack has', () => nested(100_000), /nests deeper/],
  ['too many bytes', () => 'é'.repeat(LIMITS.valueBytes / 2), /larger than/],
  ['more text than a string can hold', () => Array(10_000).fill('x'.repeat(1e6)), /larger than/],
])('a result with %s is a coded error', async (_, run, message) => {
  expect(await call(run)).toEqual(coded('TOOL_INVALID_RESULT', expect.stringMatching(message)));
});

test.each([
  ['ignores the signal', () => new Promise(() => {})],
  [
    'answers the abort with a value',
    (_, { signal }) => new Promise((done) => (signal.onabort = () => done(1))),
  ],
  ['answers the abort with an error', (_, { signal }) => new Promise((_, fail) => (signal.onabort = fail))],
])('an abort rejects the call when the handler %s', async (_, handler) => {
  const controller = new AbortController();
  const run = vi.fn(handler);
  const outcome = call(run, { signal: controller.signal });
  await expect.poll(() => run).toHaveBeenCalled();
  controller.abort(new Error('cancelled'));
  await expect(outcome).rejects.toThrow('cancelled');
});

test('a call that is already aborted runs nothing', async () => {
  const run = vi.fn();
  await expect(call(run, { signal: AbortSignal.abort() })).rejects.toThrow(/aborted/);
  expect(run).not.toHaveBeenCalled();
});

test('a finished call leaves no listener on its signal', async () => {
  const { signal } = new AbortController();
  await call(() => 1, { signal });
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

test('a call is confirmed after its arguments are checked, and does not run if that aborts it', async () => {
  const steps = [];
  const input = z.object({}).refine(async () => steps.push('checked'));
  const operations = { count: { description: 'Counts.', input, run: () => steps.push('ran') } };
  const toolbox = createToolbox([{ namespace: 'stock', operations }]);
  const controller = new AbortController();
  const confirm = async () => {
    await setImmediate();
    steps.push('asked');
    controller.abort();
  };
  const called = toolbox.call('stock:count', {}, callContext({ signal: controller.signal }), confirm);

  await expect(called).rejects.toThrow('aborted');
  expect(steps.slice(-2)).toEqual(['checked', 'asked']);
});
