import { EMPTY_LOG } from '@pawl/ports';
import { encodeEntry } from '@pawl/protocol';
import { expect, test } from 'vitest';
import { openStore } from '../core.fixture.ts';

test('a URI belongs to the longest prefix, and of equal ones to the latest', async () => {
  const store = openStore();
  const { registry } = store.process();
  const owners = async () => {
    const { ownerOf } = await store.process().registry.now();
    return ['file:///mail/1', 'file:///other', 'app://go'].map(ownerOf);
  };
  await registry.register('mail', [], ['file:', 'file:///mail/']);
  await registry.register('disk', [], ['file:']);
  await registry.register('mail', [], ['file:', 'file:///mail/']);
  expect(await owners()).toEqual(['mail', 'disk', undefined]);
  await registry.register('disk', []);
  expect(await owners()).toEqual(['mail', 'mail', undefined]);
});

test('a namespace counts as external until a worker of Pawl says that it serves it', async () => {
  const store = openStore();
  const core = store.process();
  const tool = { name: 'kit:shout', description: 'Shouts.', schema: {} };
  const events = [{ type: 'tools.registered', data: { namespace: 'kit', capabilities: [tool] } }];
  const entry = await encodeEntry(core.values, 'tools', { at: 0, input: { type: 'register' }, events });
  await store.broker.journal.commit('store.tools', EMPTY_LOG, entry, []);
  expect(await core.registry.findExternalTool(tool.name)).toEqual({ ...tool, timeoutSeconds: 300 });

  await store.process().registry.register('kit', [tool]);
  expect(await core.registry.findExternalTool(tool.name)).toBeUndefined();
});

test('a namespace that is past a limit is refused, and keeps the tools that it had', async () => {
  const { registry } = openStore().process();
  const tools = (count, description = 'Acts.') =>
    Array.from({ length: count }, (_, n) => ({ name: `kit:t${n}`, description, schema: {} }));
  await registry.register('kit', tools(10_000));
  await expect(registry.register('kit', tools(10_001))).rejects.toThrow(
    '"kit" has 10001 tools, and may have 10000',
  );
  await expect(registry.register('kit', tools(17, 'a'.repeat(1024 * 1024)))).rejects.toThrow(
    'more than 16777216 bytes',
  );
  expect(await registry.list()).toHaveLength(10_000);
});
