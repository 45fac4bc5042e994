import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import type { Broker } from './broker.ts';
import { bytes, range, text, type StartBroker } from './contract.fixture.ts';

async function add({ deadLetters }: Broker, ...bodies: Uint8Array[]) {
  for (const body of bodies) await deadLetters.add({ source: 'agent.run', reason: 'Not JSON.', body });
  return (await deadLetters.list({ limit: 100 })).items;
}

export function deadLettersContract(start: StartBroker) {
  test('a new store has none', async () => {
    const { broker } = await start();
    expect(await broker.deadLetters.list({ limit: 5 })).toEqual({ items: [], next: null });
  });

  test('they outlast the broker, oldest first, with their time and whatever their text', async () => {
    const { broker, reopen } = await start();
    const letters = [
      { source: 'agent.run', reason: 'Not JSON.', body: '{' },
      { source: 'agent.run', reason: 'Not JSON.', body: '{' },
      { source: 'agent.run.shop', reason: '', body: '', envelope: { protobuf: true, defaultId: 'first-7' } },
      { source: 'tool.orders', reason: 'Found "\0" and 🦀\r\non two lines.', body: '' },
    ];
    const began = Date.now();
    for (const letter of letters) await broker.deadLetters.add({ ...letter, body: bytes(letter.body) });

    const { deadLetters } = await reopen();
    const { items } = await deadLetters.list({ limit: 5 });
    expect(items.map((letter) => ({ ...letter, body: text(letter.body) }))).toMatchObject(letters);
    for (const letter of items) {
      expect(await deadLetters.get(letter.id)).toEqual(letter);
      expect(letter.at).toSatisfy((at: number) => at >= began && at <= Date.now());
    }
  });

  test('a page goes on from its cursor, even when the letter that ended it was dropped', async () => {
    const { broker } = await start();
    const all = await add(broker, ...range(4).map((n) => bytes(`${n}`)));
    const first = await broker.deadLetters.list({ limit: 2 });
    await broker.deadLetters.drop(all[1]!.id);

    expect(await broker.deadLetters.count()).toBe(3);
    expect(first.items).toEqual(all.slice(0, 2));
    expect(await broker.deadLetters.list({ limit: 2, cursor: first.next! })).toEqual({
      items: all.slice(2),
      next: null,
    });
  });

  test('a letter is dropped once, and its id is never given again', async () => {
    const { broker } = await start();
    const { id } = (await add(broker, bytes('first')))[0]!;
    const drops = await Promise.all(range(3).map(() => broker.deadLetters.drop(id)));

    expect(drops.filter(Boolean)).toHaveLength(1);
    expect(await add(broker, bytes('second'))).toHaveLength(1);
    expect(await broker.deadLetters.get(id)).toBeUndefined();
  });

  test('dropping a large letter leaves its twin whole', async () => {
    const { broker } = await start();
    const body = randomBytes(1024 * 1024);
    const [one, twin] = await add(broker, body, body);
    await broker.deadLetters.drop(one!.id);
    expect(body.equals((await broker.deadLetters.get(twin!.id))!.body)).toBe(true);
  });

  test.each(['', '0', '01', '1.0', ' 1', '-1', 'x', '9'.repeat(30)])(
    '%j is no id and no cursor',
    async (id) => {
      const { broker } = await start();
      await add(broker, bytes('first'));
      expect([await broker.deadLetters.get(id), await broker.deadLetters.drop(id)]).toEqual([
        undefined,
        false,
      ]);
      await expect(broker.deadLetters.list({ limit: 1, cursor: id })).rejects.toMatchObject({
        code: 'INVALID_INPUT',
      });
    },
  );
}
