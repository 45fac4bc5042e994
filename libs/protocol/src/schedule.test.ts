import { expect, test } from 'vitest';
import { Ticks } from './schedule.ts';

const short = (time) => new Date(time).toISOString().slice(5, 16);
const MINUTE = 60_000;

// Berlin skips 02:00 to 03:00 on 28 March 2027, and repeats it on 31 October. Both happen at 01:00 UTC.
const CASES = [
  [
    'a time that is skipped runs as the gap ends',
    '30 2 * * *',
    'Europe/Berlin',
    '2027-03-27T00:00Z',
    ['03-27T01:30', '03-28T01:00', '03-29T00:30'],
  ],
  [
    'a time that is repeated runs the first time',
    '30 2 * * *',
    'Europe/Berlin',
    '2027-10-30T00:00Z',
    ['10-30T00:30', '10-31T00:30', '11-01T01:30'],
  ],
  [
    'a list of times loses none to the gap',
    '0 2,14 * * *',
    'Europe/Berlin',
    '2027-03-27T12:00Z',
    ['03-27T13:00', '03-28T01:00', '03-28T12:00'],
  ],
  [
    'a list of times repeats none',
    '0 2,14 * * *',
    'Europe/Berlin',
    '2027-10-30T11:00Z',
    ['10-30T12:00', '10-31T00:00', '10-31T13:00'],
  ],
  [
    'times that meet at the end of the gap are one tick',
    '0 2,3 * * *',
    'Europe/Berlin',
    '2027-03-27T12:00Z',
    ['03-28T01:00', '03-29T00:00', '03-29T01:00'],
  ],
  [
    'an interval keeps its pace through the gap',
    '*/30 * * * *',
    'Europe/Berlin',
    '2027-03-28T00:10Z',
    ['03-28T00:30', '03-28T01:00', '03-28T01:30'],
  ],
  [
    'an interval keeps its pace through the repeated hour',
    '0 * * * *',
    'Europe/Berlin',
    '2027-10-30T23:10Z',
    ['10-31T00:00', '10-31T01:00', '10-31T02:00'],
  ],
  [
    'a gap at midnight loses no day',
    '0 0 * * *',
    'America/Santiago',
    '2027-09-04T00:00Z',
    ['09-04T04:00', '09-05T04:00', '09-06T03:00'],
  ],
  [
    'a gap of half an hour loses no day',
    '15 2 * * *',
    'Australia/Lord_Howe',
    '2027-10-01T00:00Z',
    ['10-01T15:45', '10-02T15:30', '10-03T15:15'],
  ],
];

test.each(CASES)('%s, from whenever it is asked', (_, cron, timeZone, since, expected) => {
  const ticks = new Ticks({ cron, timeZone });
  const from = Date.parse(since);
  const all = expected.map((time) => Date.parse(`2027-${time}Z`));
  for (let now = from; now <= all.at(-1); now += 10 * MINUTE) {
    const past = all.filter((tick) => tick <= now);
    expect(ticks.between(from, now, 5).map(short)).toEqual(past.map(short));
    expect(ticks.between(from, now, 1)).toEqual(past.slice(-1));
    if (past.length < all.length) expect(short(ticks.after(now))).toBe(expected[past.length]);
  }
});

test('a sixth field is the seconds, and a tick is due from its very millisecond', () => {
  const ticks = new Ticks({ cron: '*/2 * * * * *', timeZone: 'UTC' });
  expect([1999, 2000, 2001].map((time) => ticks.after(time))).toEqual([2000, 4000, 4000]);
  expect([5999, 6000, 7999].map((to) => ticks.between(0, to, 2))).toEqual([
    [2000, 4000],
    [4000, 6000],
    [4000, 6000],
  ]);
});

test('the last ticks of a century are found without going through the others', () => {
  const end = Date.parse('2100-01-01T00:00Z');
  expect(new Ticks({ cron: '* * * * * *', timeZone: 'UTC' }).between(0, end, 2)).toEqual([end - 1000, end]);
});
