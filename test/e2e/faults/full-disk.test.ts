import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PawlClient } from '@pawl/client';
import { canMountSmallDisk, mountSmallDisk } from '@pawl/servers';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { callThenAnswer, gated, project, readyUrl, ROOT, spec } from '../cli/project.fixture.ts';

const KIB = 1024;
const STORE_FULL = { code: 'STORE_FULL', status: 503 };
const noise = (bytes) => randomBytes(bytes).toString('base64');

beforeEach(({ skip }) => skip(!canMountSmallDisk(), 'It needs user namespaces.'));

/** An embedded Pawl whose data folder is on a disk of 32 MiB. */
async function onSmallDisk(reply) {
  const disk = await mountSmallDisk(32 * KIB * KIB);
  onTestFinished(() => disk.remove());
  const here = await project({ plain: spec('plain'), payer: gated('payer') }, reply);
  const env = { PATH: process.env.PATH, PAWL_PORT: '0', PAWL_DATA_DIR: join(disk.dir, 'data') };

  function start(...args) {
    const [program, ...words] = [...disk.launcher, process.execPath, join(ROOT, 'dist/cli/main.js'), ...args];
    const child = spawn(program, words, { cwd: here.dir, env });
    const seen = { stdout: '' };
    for (const output of [child.stdout, child.stderr]) output.on('data', (text) => (seen.stdout += text));
    const ended = once(child, 'close');
    const kill = () => (child.kill('SIGKILL'), ended);
    onTestFinished(kill);
    return { seen, ended, kill, shows: (text) => expect.poll(() => seen.stdout).toContain(text) };
  }

  async function serve() {
    const server = start('serve', 'all');
    const pawl = new PawlClient({ url: await readyUrl(server) });
    const begin = (agentRef, prompt = 'Go.') =>
      pawl.runs.start({ type: 'agent:run', input: { agentRef, prompt } });
    return { ...server, pawl, begin };
  }

  async function shortenRetention() {
    const settings = JSON.parse(await readFile(join(here.dir, 'pawl.yaml'), 'utf8'));
    await here.write({ 'pawl.yaml': JSON.stringify({ ...settings, streams: { retentionDays: 0.00002 } }) });
  }
  return { disk, here, start, serve, shortenRetention };
}

const briefly = (seen) => (seen.tools.length === 0 ? { text: 'Done.' } : callThenAnswer(seen));

test('near the end of the disk, starts are refused and doctor fails, while a run can be cancelled', async () => {
  const { start, serve } = await onSmallDisk(briefly);
  const { pawl, begin } = await serve();
  const waiting = await begin('payer');

  await expect(async () => {
    for (let n = 0; n < 200; n++) await pawl.runs.wait((await begin('plain', noise(300 * KIB))).id);
  }).rejects.toMatchObject(STORE_FULL);
  expect((await pawl.runs.cancel(waiting.id)).status).toBe('cancelled');
  const doctor = start('doctor');
  await doctor.ended;
  expect(doctor.seen.stdout).toMatch(/^fail +capacity +The store is nearly full/m);
});

test('an answer that the full disk cannot take is stored once there is room, and its call is made once', async () => {
  let answer;
  const { disk, here, serve } = await onSmallDisk(() => new Promise((resolve) => (answer = resolve)));
  const { pawl, begin } = await serve();
  const run = await begin('plain');
  await expect.poll(() => answer).toBeDefined();

  await disk.fill();
  const text = noise(500 * KIB);
  answer({ text });
  await expect.poll(() => begin('plain').catch((error) => error)).toMatchObject(STORE_FULL);
  await expect
    .poll(async () => (await fetch(`${pawl.url}/metrics`)).text())
    .toMatch(/^pawl_store_refuses_writes 1$/m);
  expect((await fetch(`${pawl.url}/readyz`)).status).toBe(200);

  await disk.free();
  expect(JSON.stringify(await pawl.runs.wait(run.id))).toContain(text);
  expect(here.provider.requests).toHaveLength(1);
});

test('a process that was killed on a completely full disk starts again, and expiry makes room', async () => {
  const { disk, serve, shortenRetention } = await onSmallDisk(briefly);
  const first = await serve();
  for (let n = 0; n < 15; n++) await first.pawl.runs.wait((await first.begin('plain', noise(300 * KIB))).id);
  await first.kill();
  await disk.fill();

  await shortenRetention();
  const { pawl, begin } = await serve();
  await expect.poll(async () => (await pawl.runs.list()).items).toEqual([]);
  await expect.poll(() => begin('plain').then(() => true)).toBe(true);
});
