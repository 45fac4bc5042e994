import { expect, test } from 'vitest';
import { example } from './project.fixture.ts';

const use = (item, args = {}) => ({ calls: [{ name: `case__${item}`, args }] });

/** The assessor has the policy tool, and the handler takes what its case offers. */
function model({ system, tools }) {
  if (system.startsWith('You assess')) return { text: 'Storms are covered.' };
  const offers = (item) => tools.some(({ name }) => name === `case__${item}`);
  if (offers('review')) return use('review', { question: 'Is a roof covered?' });
  return offers('payout') ? use('payout', { amount: 750 }) : { text: 'It is settled.' };
}

test('the claim case pays once an adjuster has confirmed the cover, and ends when a claim is withdrawn', async () => {
  const { onTerminal, start, pawl } = await example('claim-case', model);
  const input = (claim) =>
    JSON.stringify({ claim, policy: 'H-12', amount: 900, damage: 'A storm took the roof.' });
  const withdrawn = start(['run', 'claim', '--id', 'c8', '--input', input('C-8')]);
  await withdrawn.shows('review · active');

  const paid = onTerminal(['run', 'claim', '--input', input('C-7')]);
  await paid.shows('Your answer, as JSON:');
  paid.type('{"covered":true}\r');
  expect([await paid.ended, paid.screen()]).toEqual([
    0,
    expect.stringContaining('"receipt":"750 euros for C-7"'),
  ]);

  expect((await pawl('cases', 'plan', 'c8')).stdout).toMatch(/· · payout +\d+ +task +available/);
  await pawl('cases', 'raise', 'c8', 'withdrawn', '--set', '{"why":"Found it."}');
  const { code, stdout } = await withdrawn.ended;
  expect([code, JSON.parse(stdout).why, JSON.parse(stdout).receipt]).toEqual([0, 'Found it.', undefined]);
});
