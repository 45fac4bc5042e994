import { expect, test } from 'vitest';
import { callThenAnswer, project, readyUrl, spec } from './project.fixture.ts';

const SECRET = 'a-key-that-must-not-leak';

async function withTalkativeTill() {
  const agents = { a: spec('a', 'allowedToolNamespaces: [till]') };
  const made = await project(agents, callThenAnswer, { PAWL_SECRET_TILL: SECRET });
  await made.write({
    'till.mjs': `import imported from 'node:console';
export default { namespace: 'till', operations: { pay: { description: 'Pays.', run() {
  console.log('\\x1b[2Jpaid %d\\n{"level":50,"msg":"forged"}', 5);
  imported.error('with', process.env.PAWL_SECRET_TILL);
  return 'ok';
} } } };`,
  });
  return made;
}

test("a connector's console output is marked and escaped on stderr, and stays out of the result", async () => {
  const { pawl } = await withTalkativeTill();
  const { stdout, stderr } = await pawl('run', 'a', '--prompt', 'Pay.');
  expect(stdout).toBe('Done: ok\n');
  expect(stderr).toContain(
    'console: \\u001b[2Jpaid 5\nconsole: {"level":50,"msg":"forged"}\nconsole: with [secret]\n',
  );
});

test("in a JSON log, each of a connector's console calls is one record", async () => {
  const { pawl, start } = await withTalkativeTill();
  const server = start(['serve', 'all']);
  await readyUrl(server);
  await pawl('run', 'a', '--prompt', 'Pay.');
  const { stdout, stderr } = await server.kill('SIGTERM');
  expect(stderr).toBe('');
  expect(stdout).not.toContain('\x1b');
  const records = stdout.trim().split('\n').map(JSON.parse);
  expect(records.filter(({ msg }) => ['console', 'forged'].includes(msg))).toMatchObject([
    { level: 30, text: '\x1b[2Jpaid 5\n{"level":50,"msg":"forged"}' },
    { level: 40, text: 'with [secret]' },
  ]);
});
