import { expect, test } from 'vitest';

const HOUR = 3_600_000;

/** `open` gives meters that are ready. Each test uses meters of its own name. */
export function metersContract(open) {
  let count = 0;
  async function setUp(limit) {
    const meters = await open();
    const meter = `m${++count}`;
    const bid = (holder, amount = 1, rest = {}) => ({ meter, limit, holder, amount, forMs: HOUR, ...rest });
    const takes = async (since, ...bids) => (await meters.take({ id: `t${since}`, since }, bids)) === 0;
    return { meters, bid, takes };
  }

  test('charges are made up to the limit, and amending one makes room', async () => {
    const { meters, bid, takes } = await setUp(10);
    expect([await takes(1, bid('a', 6)), await takes(2, bid('b', 4))]).toEqual([true, true]);
    expect(await meters.amend([bid('a', 6)])).toBe(false);
    expect(await takes(3, bid('c', 3))).toBe(false);
    expect(await meters.amend([bid('a', 3)])).toBe(true);
    expect([await takes(3, bid('c', 3)), await takes(4, bid('d'))]).toEqual([true, false]);
    await meters.amend([bid('b', 4, { forMs: 0 })]);
    expect(await takes(4, bid('d', 4))).toBe(true);
  });

  test('a charge lapses by itself', async () => {
    const { bid, takes } = await setUp(2);
    await takes(1, bid('lasting'));
    await takes(2, bid('dead', 1, { forMs: 50 }));
    await expect.poll(() => takes(3, bid('next'))).toBe(true);
    expect(await takes(4, bid('late'))).toBe(false);
  });

  test('a bid on several meters is made on all or none, and waits only where it lacks room', async () => {
    const { bid, takes } = await setUp(1);
    const narrow = { meter: `narrow${count}` };
    await takes(1, bid('a', 1, narrow));
    expect(await takes(2, bid('b'), bid('b', 1, narrow))).toBe(false);
    expect(await takes(3, bid('c'))).toBe(true);
  });

  test('room is kept for an earlier ticket, so one above the whole limit gets an empty meter', async () => {
    const { meters, bid, takes } = await setUp(10);
    await takes(1, bid('small'));
    expect([await takes(2, bid('huge', 50)), await takes(3, bid('later'))]).toEqual([false, false]);
    await meters.amend([bid('small', 1, { forMs: 0 })]);
    expect([await takes(3, bid('later')), await takes(2, bid('huge', 50))]).toEqual([false, true]);
    expect(await takes(3, bid('later'))).toBe(false);
  });
}
