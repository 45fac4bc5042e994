import { expect, onTestFinished, test } from 'vitest';
import { assign, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { CheckpointServer } from '../../../libs/tools/mcp/src/server.fixture.ts';
import { folder } from './project.fixture.ts';

async function withServer(more = {}) {
  const state = new CheckpointServer();
  await state.start();
  onTestFinished(() => state.stop());
  const made = await folder();
  await made.write({ 'pawl.yaml': JSON.stringify({ mcp: { state: { url: state.url }, ...more } }) });
  return made;
}

test('--workflow-resume exits with 5 on another graph, and goes on when it is forced', async () => {
  const { write, pawl } = await withServer();
  const graph = (last) => {
    const checkpoint = { server: 'state', key: '{run_id}' };
    return JSON.stringify({ checkpoint, ...row(assign('a', 1), assign('b', last)) });
  };
  await write({ 'old.json': graph('old'), 'new.json': graph('new') });
  expect((await pawl('run', 'old.json', '--id', 'first')).code).toBe(0);

  const resume = ['run', 'new.json', '--workflow-resume', 'state:first@1'];
  expect(await pawl(...resume)).toMatchObject({ code: 5, stderr: expect.stringContaining('another graph') });
  const forced = await pawl(...resume, '--workflow-resume-force', '--json');
  expect(JSON.parse(forced.stdout).output).toMatchObject({ result: 'new', steps: 3 });
});

test("publish --tools registers a server's tools", async () => {
  const { pawl } = await withServer();
  expect((await pawl('publish', '--tools')).stdout).toContain('registered state:state.put');
});

test('doctor says which servers answer', async () => {
  const { json } = await withServer({ files: { command: 'no-such-mcp-server' } });
  expect((await json('doctor')).findings.filter(({ check }) => check === 'mcp')).toMatchObject([
    { status: 'ok', message: expect.stringContaining('state answers. Tools: 3.') },
    { status: 'fail', message: expect.stringContaining('no-such-mcp-server ENOENT') },
  ]);
});
