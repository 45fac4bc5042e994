import { EMPTY_LOG } from '@pawl/ports';
import { describe, expect, test } from 'vitest';
import { bytes, text } from '../../../../protocol/ports/src/contract.fixture.ts';
import { append } from '../../../../protocol/ports/src/journal-contract.fixture.ts';
import { NEVER, openStore } from './store.fixture.ts';

const LOG = 'run.r-1';

describe.each(['SQLite', 'JetStream'])('the first entries of a log on %s', (kind) => {
  const firstTwo = async ({ journal }) => (await journal.readFirst(LOG, 2))?.map(text);

  test('are given once the log is long, and no more after a trim', async () => {
    const { broker } = await openStore(kind);
    const second = await append(broker, LOG, 'a', 'b');
    expect(await firstTwo(broker)).toBeUndefined();
    await append(broker, LOG, 'c', 'd', 'e');
    expect(await firstTwo(broker)).toEqual(['a', 'b']);
    await broker.journal.trim(LOG, second.sequence, 0, NEVER);
    expect(await firstTwo(broker)).toBeUndefined();
  });

  test('are never those of an expired log with its name that has yet to be erased', async () => {
    const { broker } = await openStore(kind);
    await append(broker, LOG, 'old', 'older');
    await broker.journal.retire(LOG, (await broker.journal.read(LOG, EMPTY_LOG)).head, bytes('tombstone'));
    await append(broker, LOG, 'a', 'b', 'c', 'd', 'e');
    expect([undefined, ['a', 'b']]).toContainEqual(await firstTwo(broker));
  });
});
