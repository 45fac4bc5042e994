import { expect, test } from 'vitest';
import { narrowTo } from './narrow.ts';

const spec = (allowedToolNamespaces, more = {}) => ({ allowedToolNamespaces, subAgents: [], ...more });
const governed = (list) => spec(list, { mode: 'case' });

test.each([
  [spec(['pay', 'shop']), spec(['shop']), ['shop']],
  [spec(['pay']), spec(['pay:read']), ['pay:read']],
  [spec(['pay:read']), spec(['pay']), ['pay:read']],
  [spec(['pay:read']), spec(['pay:send']), []],
  [spec(['pay']), governed([]), []],
  [governed([]), governed(['shop']), ['shop']],
  [governed(['pay']), governed([]), ['pay']],
])('%j under the current %j may call %j', (earlier, current, allowed) => {
  expect(narrowTo(current, earlier).allowedToolNamespaces).toEqual(allowed);
});

test('an agent in case mode with no tool left is refused, since an empty list would allow all', () => {
  expect(() => narrowTo(governed(['shop']), governed(['pay']))).toThrow('allows none of the tools');
});

test('a sub-agent stays if the current version has it, at whatever version', () => {
  const [current, earlier] = [spec([], { subAgents: ['a@2'] }), spec([], { subAgents: ['a@1', 'b'] })];
  expect(narrowTo(current, earlier).subAgents).toEqual(['a@1']);
});
