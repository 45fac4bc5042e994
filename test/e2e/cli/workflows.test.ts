import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PawlClient } from '@pawl/client';
import { expect, test } from 'vitest';
import { assign, halt, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { example, folder } from './project.fixture.ts';

test('the triage example takes reports as signals, until it is told to close', async () => {
  const { dir, start, pawl } = await example('triage', ({ system, messages }) => {
    if (!system.includes('JSON')) return { text: 'We come on Monday.' };
    return { text: JSON.stringify({ trade: 'plumber', hours: messages[0].text.includes('flood') ? 0 : 72 }) };
  });
  const run = start(['run', 'repairs', '--id', 'desk']);
  await run.shows('listens to repairs://reported');

  const report = JSON.stringify({ flat: '3B', text: 'The bathroom is flooded.' });
  expect(await pawl('signal', 'repairs://reported', '--value', report)).toMatchObject({
    code: 0,
    stdout: 'Heard by desk.\n',
  });
  const client = new PawlClient({
    url: JSON.parse(await readFile(join(dir, '.pawl/owner.json'), 'utf8')).url,
  });
  for (const value of [{ flat: '1A', text: 'A tap drips.' }, 'close'])
    await client.signal({ uri: 'repairs://reported', value });

  const { code, stdout } = await run.ended;
  expect([code, JSON.parse(stdout).result]).toEqual([
    0,
    ['A plumber is on the way to 3B.', 'To 1A: We come on Monday.'],
  ]);
});

test.each([
  ['true', 0, '"result":"2.4 is out."'],
  ['false', 5, '"halt_status":"refused"'],
])('the release example, answered with %s on the terminal, exits with %i', async (answer, code, printed) => {
  const { onTerminal } = await example('release', () => ({ text: 'The kettle is quieter.' }));
  const run = onTerminal([
    'run',
    'definitions/release.json',
    '--input',
    '{"version":"2.4","changes":["Softer beep"]}',
  ]);
  await run.shows('Your answer, as JSON:');
  expect(run.screen()).toContain('The kettle is quieter.');
  run.type(`${answer}\r`);
  expect([await run.ended, run.screen()]).toEqual([code, expect.stringContaining(printed)]);
});

test.each([
  ['a stall', 3, row(assign('x', 1, { edges: { ok: 'n0', error: 'done' } })), []],
  ['a spent budget', 7, row(assign('x', 1)), ['--max-steps', '1']],
  ['a halt as deadline', 7, { start: 'h', nodes: { h: halt(undefined, 'deadline') } }, ['--deadline', '2h']],
  ['a faulty graph', 2, { start: 'h', nodes: {} }, []],
])('%s exits with %i', async (_, code, graph, options) => {
  const { pawl, write } = await folder();
  await write({ 'flow.json': JSON.stringify(graph) });
  expect(await pawl('run', 'flow.json', ...options)).toMatchObject({ code });
});
