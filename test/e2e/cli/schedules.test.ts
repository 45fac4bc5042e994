import { expect, test } from 'vitest';
import { assign, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { folder, readyUrl } from './project.fixture.ts';

const GRAPH = JSON.stringify(row(assign('done', true)));
const config = (cron) =>
  `schedules:\n  often:\n    cron: "${cron}"\n    type: workflow:run\n    input: { workflow: ${GRAPH} }\n`;

test('a schedule fires under serve, is worked by commands, and is left alone by a command that runs one thing', async () => {
  const { json, pawl, start, write } = await folder();
  await write({ 'pawl.yaml': config('* * * * * *'), 'once.json': GRAPH });
  const scheduled = async () =>
    (await json('runs', 'list')).items.filter(({ startedBy }) => startedBy === 'schedule:often');
  const server = start(['serve', 'all']);
  await readyUrl(server);
  await expect.poll(scheduled).not.toEqual([]);
  await server.kill('SIGTERM');
  const [stoppedAt, { length }] = [Date.now(), await scheduled()];

  await expect.poll(() => Date.now()).toBeGreaterThan(stoppedAt + 1000);
  expect((await pawl('run', 'once.json')).code).toBe(0);
  expect(await scheduled()).toHaveLength(length);

  expect((await pawl('schedules', 'pause', 'often')).stdout).toBe('Schedule often is paused.\n');
  expect((await pawl('schedules', 'trigger', 'often', '--id', 'now')).stdout).toContain(
    'Run now has started',
  );
  expect((await pawl('schedules', 'list')).stdout).toMatch(/often .* paused by local +\w+ +now/);
  expect((await pawl('schedules', 'resume', 'often')).stdout).toContain('runs next at');
  expect(await pawl('schedules', 'pause', 'never')).toMatchObject({
    code: 1,
    stderr: 'The configuration has no schedule "never".\n',
  });
});

test('a bad schedule stops the start, with its file and line', async () => {
  const { pawl, write } = await folder();
  await write({ 'pawl.yaml': config('61 * * * *') });
  expect(await pawl('serve', 'all')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/pawl\.yaml:3:.*minute/),
  });
});
