import { expect, test } from 'vitest';
import { openStore } from './core.fixture.ts';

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
