import { expect, test } from 'vitest';
import { example } from './project.fixture.ts';

test('the claim process pays an approved claim, and drops one that a message withdraws', async () => {
  const { onTerminal, start, pawl } = await example('claim-process', ({ messages }) =>
    messages.length === 1
      ? { calls: [{ name: 'policies__find', args: { policy: 'H-12' } }] }
      : { text: 'Storms are covered.' },
  );
  const input = (claim) =>
    JSON.stringify({ claim, policy: 'H-12', amount: 900, damage: 'A storm took the gutter.' });
  const withdrawn = start(['run', 'claim', '--id', 'c8', '--input', input('C-8')]);
  await withdrawn.shows('listens to message:claim-withdrawn/C-8');

  const paid = onTerminal(['run', 'claim', '--input', input('C-7')]);
  await paid.shows('Your answer, as JSON:');
  expect(paid.screen()).toContain('Storms are covered.');
  paid.type('{"approved":true}\r');
  expect([await paid.ended, paid.screen()]).toEqual([
    0,
    expect.stringContaining('"receipt":"900 euros for C-7"'),
  ]);

  const templates = JSON.parse((await pawl('templates')).stdout);
  expect(templates.map(({ id }) => id)).toEqual(
    expect.arrayContaining(['pawl.agent.run', 'pawl.payments.send']),
  );

  expect((await pawl('message', 'claim-withdrawn', '--key', 'C-8')).stdout).toBe('Taken by c8.\n');
  const { code, stdout } = await withdrawn.ended;
  expect([code, Object.keys(JSON.parse(stdout)).at(-1)]).toEqual([0, 'assessment']);
});
