import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, readyUrl, spec } from './project.fixture.ts';

async function withTill(body, atLoad = '') {
  const made = await project({ a: spec('a', 'allowedToolNamespaces: [till]') });
  await made.write({
    'till.mjs': `import { appendFileSync } from 'node:fs';
${atLoad}
export default { namespace: 'till', operations: { pay: { description: 'Pays.', run() { ${body} } } } };`,
  });
  return made;
}

test('serve logs a stray rejection with its cause, records the call that returned, and exits with 1', async () => {
  const { dir, pawl, start } = await withTill(`
    appendFileSync('paid.txt', 'paid');
    const error = new Error('receipt not sent', { cause: new Error('printer on fire') });
    Promise.reject(Object.assign(error, { headers: { authorization: 'hunter2' } }));
    return 'ok';`);
  const server = start(['serve', 'all']);
  await readyUrl(server);

  // The command takes the folder over when the server has stopped.
  const run = await pawl('run', 'a', '--prompt', 'Pay.');

  const { code, stdout, stderr } = await server.ended;
  expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
  const lines = stdout.trim().split('\n').map(JSON.parse);
  expect(lines.slice(2)).toMatchObject([
    {
      level: 50,
      msg: expect.stringContaining('A promise was rejected'),
      error: 'receipt not sent',
      stack: expect.stringMatching(/till\.mjs:\d+.*Caused by: Error: printer on fire/s),
    },
    { msg: 'stopping', signal: 'STRAY_ERROR' },
    { msg: 'stopped' },
  ]);
  expect(stdout).not.toContain('hunter2');
  expect(run).toMatchObject({ code: 0, stdout: 'Done: ok\n' });
  expect(await readFile(join(dir, 'paid.txt'), 'utf8')).toBe('paid');
});

test('run shows an exception from a callback, and how to come back to the run', async () => {
  const { pawl } = await withTill(
    `return new Promise(() => setTimeout(() => { throw new Error('jammed'); }));`,
  );
  const { code, stdout, stderr } = await pawl('run', 'a', '--prompt', 'Pay.', '--id', 'r1');
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toMatch(/An exception was thrown.*\n +Error: jammed\n.*till\.mjs:\d+.*pawl runs watch r1/s);
});

test('a rejection that is no error, from a connector that is only being loaded, is shown too', async () => {
  const { pawl } = await withTill('', `Promise.reject('no till today');`);
  const { code, stderr } = await pawl('publish', '--tools');
  expect(code).toBe(1);
  expect(stderr).toMatch(/A promise was rejected.*error="no till today"\n$/);
});
