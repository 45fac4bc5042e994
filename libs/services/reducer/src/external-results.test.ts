import { deflateRawSync } from 'node:zlib';
import { LIMITS } from '@pawl/kernel';
import { blobKey } from '@pawl/protocol';
import { expect, test, vi } from 'vitest';
import { wire } from '../../../protocol/src/wire.ts';
import { openStore, spec, start } from '../../../runtime/src/core.fixture.ts';
import { ExternalResults } from './external-results.ts';
import { Reducer } from './reducer.ts';

const TURN = { text: '', calls: [{ name: 'kit:do', args: {} }], raw: null, finishReason: 'tool_calls' };

const nested = (levels, inner = '') => `${'['.repeat(levels)}${inner}${']'.repeat(levels)}`;
const zeros = (values) => `[${'0,'.repeat(values - 2)}0]`;
const text = (bytes) => `"${'x'.repeat(bytes - 2)}"`;
const inline = (json) => ({ json: Buffer.from(json) });

/** A run that waits for a call of `kit:do`. */
async function withCall(kind = 'external') {
  const core = openStore().process();
  await core.registry.register('kit', [{ name: 'kit:do', description: 'Does.', schema: {} }], [], { kind });
  await core.definitions.publish(spec('allowedToolNamespaces: [kit]'));
  const reducer = new Reducer(core);
  await reducer.starts.start(start('r'));
  await core.runs.apply('r', {
    type: 'settle',
    effectId: 't1',
    attempt: 1,
    outcome: { ok: true, value: TURN },
  });

  const bodyOf = (fields) =>
    wire.ReducerJob.encode({ runId: 'r', settle: { effectId: 't1c1', attempt: 1, ...fields } }).finish();
  return {
    /** The value `outer`, with a blob that holds `json` at each of the paths. */
    async inBlob(json, outer = 'null', paths = [[]]) {
      const content = wire.Value.encode(inline(json)).finish();
      const blob = blobKey('r', content);
      await core.store.blobs.put(blob, content);
      return { ...inline(outer), references: paths.map((path) => ({ path, blob })) };
    },
    outcomeOf: async (fields) => (await new ExternalResults(core).decode(bodyOf(fields))).input.outcome,
    async report(fields) {
      await reducer.handle({ body: bodyOf(fields), deliveries: 1 });
      return (await core.runs.history('r')).events.find(({ type }) => /^tool\.(failed|completed)/.test(type));
    },
  };
}

test.each([
  ['nests too deeply', () => inline(nested(LIMITS.nesting + 1)), /nests deeper than 64/],
  ['nests too deeply with its blob', (inBlob) => inBlob(nested(LIMITS.nesting), '[null]', [['0']]), /nests/],
  ['holds too many values', (inBlob) => inBlob(zeros(LIMITS.valueCount + 1)), /more than 1000000 values/],
  ['is too large', (inBlob) => inBlob(text(LIMITS.valueBytes + 1)), /larger than/],
  [
    'is too large once it is inflated',
    () => ({ json: deflateRawSync(text(LIMITS.valueBytes + 1)), deflated: true }),
    /larger than/,
  ],
  [
    'is too large by using one blob twice',
    (inBlob) => inBlob(text(LIMITS.valueBytes / 2), '[null,null]', [['0'], ['1']]),
    /larger than/,
  ],
])("an external worker's result that %s fails its call", async (_, valueOf, message) => {
  const { inBlob, report } = await withCall();
  expect(await report({ value: await valueOf(inBlob) })).toMatchObject({
    type: 'tool.failed',
    data: { error: { code: 'TOOL_INVALID_RESULT', message: expect.stringMatching(message) } },
  });
});

test.each([
  ['nesting', () => nested(LIMITS.nesting)],
  ['values', () => zeros(LIMITS.valueCount)],
  ['bytes', () => text(LIMITS.valueBytes)],
])('a result with just as much as is allowed of %s is taken', async (_, json) => {
  const { inBlob, outcomeOf } = await withCall();
  expect((await outcomeOf({ value: await inBlob(json()) })).ok).toBe(true);
});

test('a result with too many values is never parsed', async ({ onTestFinished }) => {
  const { inBlob, outcomeOf } = await withCall();
  const value = await inBlob(zeros(LIMITS.valueCount + 1));
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  await outcomeOf({ value });
  expect(parse.mock.calls.filter(([json]) => json.length > LIMITS.valueCount)).toHaveLength(0);
});

test("an external worker's long error is cut", async () => {
  const { report } = await withCall();
  const { data } = await report({ error: { code: 'NO', message: 'x'.repeat(LIMITS.errorChars + 7) } });
  expect(data.error).toEqual({ code: 'NO', message: expect.stringMatching(/^x{4096}\n\[cut: 7 of/) });
});

test("the results of Pawl's own workers, which have checked them, are not measured again", async () => {
  const { outcomeOf } = await withCall('pawl');
  expect((await outcomeOf({ value: inline(nested(LIMITS.nesting + 1)) })).ok).toBe(true);
});
