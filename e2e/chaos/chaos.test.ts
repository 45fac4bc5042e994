import { execFile } from 'node:child_process';
import { expect, test } from 'vitest';

function chaos(options) {
  return new Promise((resolve) => {
    execFile('npm', ['run', '--silent', 'chaos', '--', ...options.split(' ')], (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

// The trial bounds its own time. 24 faults strike each part of the mesh once in each way.
test.each([
  ['the mesh', '--runs 72 --faults 24 --seed 1', /^nats +killed 1, paused 1 briefly and 1 past/m],
  [
    'embedded mode',
    '--runs 72 --faults 6 --seed 1 --embedded',
    /^pawl +killed 2, paused 2 briefly and 2 past/m,
  ],
])('%s loses no run and repeats no recorded call', { timeout: 1_500_000 }, async (_, options, struck) => {
  const { code, stdout, stderr } = await chaos(options);
  expect(code, `${stdout}${stderr}`).toBe(0);
  expect(stdout).toMatch(struck);
  for (const line of ['72  runs accepted', '0  runs lost', '0  recorded calls repeated'])
    expect(stdout).toContain(` ${line}\n`);
});

test('a count that is not one is refused', async () => {
  expect(await chaos('--runs many')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('whole number'),
  });
});
