import { execFile } from 'node:child_process';
import { beforeAll, expect, test } from 'vitest';

function run(command, options = {}) {
  const [program, ...args] = command.split(' ');
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

// The trials mostly wait, so they run side by side, from one build. `npm run chaos` would also build
// `dist` again, under the tests that are using it.
beforeAll(async () =>
  expect(await run('npx tsdown --config tsdown.harness.config.js --filter chaos')).toMatchObject({ code: 0 }),
);
const chaos = (options) => run(`node test/chaos/dist/main.js ${options}`);

// The trial bounds its own time. 24 faults strike each part of the mesh once in each way.
test.concurrent.for([
  ['the mesh', '--runs 72 --faults 24 --seed 1', /^nats +killed 1, paused 1 briefly and 1 past/m],
  [
    'embedded mode',
    '--runs 72 --faults 6 --seed 1 --embedded',
    /^pawl +killed 2, paused 2 briefly and 2 past/m,
  ],
])(
  '%s loses no run and repeats no recorded call',
  { timeout: 1_500_000 },
  async ([, options, struck], { expect }) => {
    const { code, stdout, stderr } = await chaos(options);
    expect(code, `${stdout}${stderr}`).toBe(0);
    expect(stdout).toMatch(struck);
    for (const line of ['72  runs accepted', '0  runs lost', '0  recorded calls repeated'])
      expect(stdout).toContain(` ${line}\n`);
  },
);

test('partitions are refused, with what they need, on a machine that cannot make namespaces', async () => {
  const env = { ...process.env, PATH: '' };
  expect(await run(`${process.execPath} test/chaos/dist/main.js --partitions`, { env })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^--partitions needs Linux, the ip command of iproute2, and the right/),
  });
});

test('a count that is not one is refused', async () => {
  expect(await chaos('--runs many')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('whole number'),
  });
});
