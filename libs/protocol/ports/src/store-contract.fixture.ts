import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { bytes, hear, range, signal, text, type StartStore } from './contract.fixture.ts';
import { journalContract } from './journal-contract.fixture.ts';

/** What every implementation of `Store` must do. */
export function storeContract(name: string, start: StartStore) {
  describe(`${name} as a store`, () => {
    test('it is ready from when it has opened until it is closed', async () => {
      const { store, reopen } = await start();
      expect(store.isReady()).toBe(true);
      const next = await reopen();
      expect([store.isReady(), next.isReady()]).toEqual([false, true]);
    });

    describe('journal', () => journalContract(start));
    describe('signals', () => signalsContract(start));
    describe('blobs', () => blobsContract(start));
  });
}

function signalsContract(start: StartStore) {
  test('a signal reaches every listener of its topic, and no other', async () => {
    const { store } = await start();
    const listeners = ['run.a', 'run.a', 'run.b'].map((topic) => hear(store, topic));
    await store.dispatch([signal('run.a', 'for a'), signal('run.b', 'for b')]);
    await expect.poll(() => listeners.map(({ heard }) => heard)).toEqual([['for a'], ['for a'], ['for b']]);
  });

  test('a signal without a body is heard as no bytes', async () => {
    const { store } = await start();
    const { heard } = hear(store, 'run.a');
    await store.dispatch([{ kind: 'signal', topic: 'run.a' }]);
    await expect.poll(() => heard).toEqual(['']);
  });

  test('a listener hears nothing from before it started or after it stopped', async () => {
    const { store } = await start();
    const early = hear(store, 'run.a');
    await store.dispatch([signal('run.a', 'first')]);
    await expect.poll(() => early.heard).toEqual(['first']);

    early.stop();
    const late = hear(store, 'run.a');
    await store.dispatch([signal('run.a', 'second')]);
    await expect.poll(() => late.heard).toEqual(['second']);
    expect(early.heard).toEqual(['first']);
  });

  test('a signal that nobody hears is no error', async () => {
    const { store } = await start();
    await expect(store.dispatch([signal('error', 'unheard')])).resolves.toBeUndefined();
  });
}

function blobsContract(start: StartStore) {
  test.each([0, 1, 20 * 1024 * 1024])('a blob of %i bytes outlasts the store', async (size) => {
    const { store, reopen } = await start();
    const content = randomBytes(size);
    await store.blobs.put('key', content);
    expect(content.equals(await (await reopen()).blobs.get('key'))).toBe(true);
  });

  test('a second put changes nothing', async () => {
    const { store } = await start();
    await store.blobs.put('key', bytes('content'));
    await store.blobs.put('key', bytes('content'));
    expect(text(await store.blobs.get('key'))).toBe('content');
  });

  test('racing puts of one blob leave it whole for every reader', async () => {
    const { store } = await start();
    const content = randomBytes(3 * 1024 * 1024);
    const putAndGet = () => store.blobs.put('key', content).then(() => store.blobs.get('key'));
    for (const got of await Promise.all(range(3).map(() => putAndGet().then(putAndGet)))) {
      expect(content.equals(got)).toBe(true);
    }
  });

  test('getting a blob that was never put throws', async () => {
    const { store } = await start();
    await store.blobs.put('key', bytes('content'));
    await expect(store.blobs.get('other')).rejects.toThrow();
  });
}
