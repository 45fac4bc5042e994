import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { ChildProcessTransport } from './child-process-transport.ts';
import { ProcessTree } from './process-tree.ts';

function isRunning(pid) {
  const state = spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim();
  return state !== '' && !state.startsWith('Z');
}

async function launch(script) {
  let transport;
  const pid = await new Promise((onLine) => {
    transport = new ChildProcessTransport({ command: 'sh', args: ['-c', script], env: {} }, onLine);
    void transport.start();
  });
  expect(isRunning(pid)).toBe(true);
  return { transport, pid };
}

test('the server behind a launcher ends with it, even if it ignores SIGTERM', async () => {
  const { transport, pid } = await launch(`sh -c 'trap "" TERM; echo $$ >&2; exec sleep 120'; echo ended`);
  await transport.close();
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test('what a server leaves behind when it exits is ended', async () => {
  const { transport, pid } = await launch('sleep 120 >/dev/null 2>&1 & echo $! >&2; read line');
  await transport.send({ jsonrpc: '2.0', method: 'exit' });
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test('a tree ends when Pawl is killed', async () => {
  const child = spawn('sleep', ['120'], { detached: true, stdio: 'ignore' });
  // All that the watchdog sees of its owner's death is the end of its input.
  new ProcessTree(child.pid).watchdog.stdin.destroy();
  expect(await once(child, 'exit')).toEqual([null, 'SIGTERM']);
});
