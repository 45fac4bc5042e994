import { expect, test } from 'vitest';
import { Chance } from './chance.ts';
import { LEASE_SECONDS } from './deployment/site.ts';
import { planFaults } from './faults.ts';

const roles = { model: [{ name: 'model-1' }, { name: 'model-2' }], redis: [{ name: 'redis' }] };
const plan = (seed, count) => planFaults(roles, count, new Chance(seed));

test('a seed decides the faults', () => {
  expect(plan('a', 20)).toEqual(plan('a', 20));
  expect(plan('a', 20)).not.toEqual(plan('b', 20));
});

test('one round strikes every role in every way', () => {
  expect(new Set(plan('a', 6).map(({ role, kind }) => `${role} ${kind}`)).size).toBe(6);
});

test('only a role whose replicas have hosts of their own is partitioned, and for longer than a lease', () => {
  const nats = [{ name: 'nats-1', host: {} }];
  const partitions = planFaults({ ...roles, nats }, 11, new Chance('a'))
    .filter(({ kind }) => !/kill|pause/.test(kind))
    .map(({ role, kind, ms }) => [kind, role, ms > LEASE_SECONDS * 1000]);
  expect(partitions.sort()).toEqual([
    ['isolation', 'nats', true],
    ['split', 'nats', true],
  ]);
});

test('the long pauses, and no other faults, outlast the lease', () => {
  for (const { kind, ms } of plan('a', 600)) expect(ms > LEASE_SECONDS * 1000).toBe(kind === 'long pause');
});
