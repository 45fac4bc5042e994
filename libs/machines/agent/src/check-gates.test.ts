import { expect, test } from 'vitest';
import { checkGates } from './check-gates.ts';
import { setUp, tool } from './loop.fixture.ts';

const KNOWN = { capabilities: [tool('pay:send'), tool('shop:do')], isPublished: (ref) => ref === 'refunds' };
const check = (gate, allowedToolNamespaces = ['pay']) =>
  checkGates(setUp({ approvalNamespaces: [gate], allowedToolNamespaces }).spec, KNOWN);

test.each([
  ['pay:sned', 'Did you mean pay:send?'],
  ['pays:send', 'Did you mean pay:send?'],
  ['pays', 'not a registered namespace. Did you mean pay?'],
  ['Pay', 'Did you mean pay?'],
  ['shop:doo', 'Did you mean shop:do?'],
  ['workflow:runs', 'Did you mean workflow:run?'],
  ['agent:refund', 'no agent refund is published'],
])('the gate %s is refused as misspelt', (gate, message) => {
  expect(() => check(gate)).toThrow(message);
});

test.each([
  'pay',
  'pay:send',
  'shop',
  'agent',
  'agent:run',
  'agent:refunds',
  'subagent:spawn',
  'case:payout',
])('the gate %s names something that can be called', (gate) => {
  expect(() => check(gate)).not.toThrow();
});

test('a gate may wait for a worker that the allowlist waits for too', () => {
  expect(() => check('bank:wire', ['bank'])).not.toThrow();
  expect(() => check('bank:wire', ['pay'])).toThrow('not a registered tool');
});
