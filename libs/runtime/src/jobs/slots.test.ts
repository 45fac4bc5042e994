import { expect, test } from 'vitest';
import { Slots } from './slots.ts';

const MIB = 1024 * 1024;

function add(slots, count, job) {
  for (let since = 0; since < count; since++) slots.add({ ...job, since });
  const started = [];
  for (let next = slots.take(); next; next = slots.take()) started.push(next);
  return started;
}

test('one dependency may use every slot, and another then gets an equal share beside them', () => {
  const slots = new Slots(8);
  expect(add(slots, 100, { dependency: 'hung' })).toHaveLength(8);
  expect(add(slots, 100, { dependency: 'sound' })).toHaveLength(4);
});

test('a slot that comes free goes to the dependency that has fewest, until the total is back at its limit', () => {
  const slots = new Slots(4);
  const first = add(slots, 100, { dependency: 'a' });
  add(slots, 100, { dependency: 'b' });
  const refills = first.map((job) => (slots.free(job), slots.take()?.dependency));
  expect([refills, slots.busy]).toEqual([[undefined, undefined, 'a', 'a'], 4]);
});

test('large jobs share a budget of bytes, and small ones pass them', () => {
  const slots = new Slots(64, 16 * MIB);
  const large = add(slots, 70, { dependency: 'a', bytes: 4 * MIB });
  expect([large.length, add(slots, 10, { dependency: 'a', bytes: 1000 }).length]).toEqual([4, 10]);
  slots.free(large[0]);
  expect([slots.take()?.bytes, slots.take()]).toEqual([4 * MIB, undefined]);
});

test('a job that is larger than the whole budget runs alone', () => {
  expect(add(new Slots(64, 16 * MIB), 2, { dependency: 'a', bytes: 20 * MIB })).toHaveLength(1);
});
