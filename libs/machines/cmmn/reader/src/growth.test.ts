import { expect, test } from 'vitest';
import { call, openCase } from './cases.fixture.ts';

/** How often a chain of tasks looks into its model, from its first result to its end. */
async function readsOfChain(length) {
  const chain = await openCase(
    Array.from({ length }, (_, n) =>
      call(`t${n}`, 'shop:do', { tag: 'x' }, n > 0 ? { entry: `t${n - 1}.complete` } : {}),
    ),
  );
  let reads = 0;
  const { model } = chain.run.state;
  model.items = new Proxy(model.items, {
    get(items, id) {
      reads += 1;
      return items[id];
    },
  });
  while (!chain.run.end) chain.settle(chain.run.pending[0].id, { ok: true, value: {} });
  expect(chain.view.status).toBe('completed');
  return reads;
}

test('a chain of ten times as many tasks looks at its items about ten times as often', async () => {
  expect(await readsOfChain(200)).toBeLessThan(11 * (await readsOfChain(20)));
});
