import { expect, test } from 'vitest';
import { loop, RESULT, turn } from './loop.fixture.ts';

/** How often the other calls of a turn are read while one of them is settled. */
function readsToSettleOneOf(count, fields, name) {
  const agent = loop({ parallelToolCalls: true, ...fields });
  const { alias } = agent.run.state.setup.tools.find((tool) => tool.name === name);
  const calls = Array.from({ length: count }, (_, n) => ({
    id: `c${n}`,
    name: alias,
    args: { prompt: 'Go.' },
  }));
  agent.settle('t1', turn({ calls }));

  let reads = 0;
  const get = (call, key) => {
    reads += 1;
    return call[key];
  };
  agent.run.state.calls = agent.run.state.calls.map((call) => new Proxy(call, { get }));
  expect(agent.settle('t1c5', RESULT)).toHaveLength(1);
  return reads;
}

test.each([
  ['calls', {}, 'pay:send'],
  ['sub-agents', { subAgents: ['b'], maxTotalTokens: 1e6 }, 'agent:b'],
])('a result costs the same among 10 parallel %s as among 500', (_, fields, name) => {
  expect(readsToSettleOneOf(500, fields, name)).toBe(readsToSettleOneOf(10, fields, name));
});
