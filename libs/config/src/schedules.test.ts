import { expect, test } from 'vitest';
import { folderWith } from './folder.fixture.ts';
import { loadConfig } from './index.ts';

const GOOD = { cron: '"0 2 * * *"', type: 'agent:run', input: '{ agentRef: reconcile, prompt: Go. }' };

/** The first key that is changed is on line 3. */
async function load(changes, name = 'nightly') {
  const lines = Object.entries({ ...changes, ...GOOD, ...changes }).map(
    ([key, value]) => `    ${key}: ${value}`,
  );
  return loadConfig({}, await folderWith({ 'pawl.yaml': ['schedules:', `  ${name}:`, ...lines].join('\n') }));
}

test('a schedule is in UTC, skips overlaps and catches up the latest tick, unless it says otherwise', async () => {
  expect((await load({})).schedules).toEqual({
    nightly: {
      cron: '0 2 * * *',
      timeZone: 'UTC',
      type: 'agent:run',
      input: { agentRef: 'reconcile', prompt: 'Go.' },
      overlap: 'skip',
      catchUp: 'latest',
    },
  });
});

test.each(['*/5 * * * * *', '@daily', '0 9 * * MON-FRI', '0 0 29 2 *', '0 0 L * *'])(
  '%s is a cron',
  async (cron) => {
    expect((await load({ cron: `"${cron}"` })).schedules.nightly.cron).toBe(cron);
  },
);

test('the spaces in a cron make no other timing', async () => {
  expect((await load({ cron: '" 0\u00a02  * * * "' })).schedules.nightly.cron).toBe('0 2 * * *');
});

test.each([
  [{ cron: '*/5 * * * *' }, 'put it in quotes'],
  [{ cron: '* * * * *' }, 'put it in quotes'],
  [{ cron: '*/5 9 * * MON' }, 'put it in quotes'],
  [{ cron: '"0 2 * *"' }, 'cron must have five fields'],
  [{ cron: '"0 0 2 * * * 2030"' }, 'cron must have five fields'],
  [{ cron: '"2030-01-01T02:00:00"' }, 'cron must have five fields'],
  [{ cron: '"0 25 * * *"' }, 'cron cannot be read: Invalid value for hour: 25.'],
  [{ cron: '"@reboot"' }, 'cron cannot be read'],
  [{ cron: '"0 0 31 2 *"' }, 'cron names a date that never comes.'],
  [{ timeZone: 'Berlin' }, 'timeZone must be an IANA time zone'],
  [{ timezone: 'Europe/Berlin' }, 'Did you mean "timeZone"?'],
  [{ type: 'agent' }, 'type must be one of: agent:run'],
  [{ input: '{ agentRef: reconcile }' }, 'input.prompt is required.'],
  [{ input: '{ caseRef: c, ref: c }', type: 'case:start' }, 'input.ref is no input of case:start.'],
  [{ context: '[acme]' }, 'context must be a mapping'],
  [{ priority: 'urgent' }, 'priority must be one of: high, normal, low.'],
  [{ overlap: 'queue' }, 'overlap must be one of: skip, allow.'],
  [{ catchUp: 'true' }, 'catchUp must be one of: latest, none, all.'],
])('%j is refused, with its file and line', async (changes, message) => {
  const error = await load(changes).catch((thrown) => thrown);
  expect(error.code).toBe('INVALID_CONFIG');
  expect(error.message).toMatch(/^\S*pawl\.yaml:3:/);
  expect(error.message).toContain(message);
});

test.each(['every night', 'a.b', '-x', 'n'.repeat(65)])('%s is refused as a name', async (name) => {
  await expect(load({}, name)).rejects.toThrow(/pawl\.yaml:2:.*needs a name/);
});
