import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PawlClient } from '@pawl/client';
import { loadConfig } from '@pawl/config';
import { createToolbox, loadConnectors } from '@pawl/connectors';
import { GatewayModule } from '@pawl/gateway';
import { Host } from '@pawl/host';
import { InboxModule } from '@pawl/inbox';
import { ModelWorkerModule } from '@pawl/model-worker';
import { ManualClock } from '@pawl/ports';
import { loadDeployment } from '@pawl/project';
import { ReducerModule } from '@pawl/reducer';
import { Core } from '@pawl/runtime';
import { createSecrets } from '@pawl/secrets';
import { freePort, startChromium } from '@pawl/servers';
import { openSqlite } from '@pawl/sqlite';
import { TimerModule } from '@pawl/timer';
import { ToolWorkerModule } from '@pawl/tool-worker';
import { build, preview } from 'vite';
import { expect, onTestFinished, test } from 'vitest';

const EXAMPLE = fileURLToPath(new URL('../../../examples/support-chat', import.meta.url));
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const [TICK_MS, HOUR_MS] = [50, 3_600_000];

/** A model whose turns the test writes piece by piece, as they are asked for. */
function manualModel() {
  const turns = [];
  return {
    generate: (request, { onText, signal }) =>
      new Promise((resolve, reject) => {
        signal.addEventListener('abort', () => reject(signal.reason));
        let text = '';
        const write = (more) => {
          text += more;
          onText(more);
        };
        const end = (...calls) => {
          const usage = { inputTokens: 1, outputTokens: 1 };
          resolve({ ok: true, usage, value: { text, calls, raw: null, finishReason: 'stop', usage } });
        };
        turns.push({ lastMessage: request.messages.at(-1), write, end });
      }),
    async nextTurn() {
      await expect.poll(() => turns).toHaveLength(1);
      return turns.pop();
    },
  };
}

/** The example's Pawl on a virtual clock, which ticks by itself and can jump. */
async function startPawl(model, origin) {
  const config = { ...(await loadConfig({}, EXAMPLE)), cors: { origins: [origin] } };
  const clock = new ManualClock(Date.now());
  const ticking = setInterval(() => clock.jumpTo(clock.now() + TICK_MS), TICK_MS);
  const errors = [];
  const log = { info() {}, warn() {}, error: (...entry) => errors.push(entry) };
  const secrets = createSecrets({});
  const host = await Host.start({
    config,
    log,
    port: 0,
    engine: { core: new Core({ ...openSqlite({ file: ':memory:', clock }), clock, log }, config) },
    definitions: await loadDeployment(config),
    services: [
      ReducerModule,
      TimerModule,
      InboxModule.notifying([], secrets),
      ModelWorkerModule.calling(model),
      ToolWorkerModule.serving(createToolbox(await loadConnectors(config))),
      await GatewayModule.on(config, secrets),
    ],
  });
  onTestFinished(() => host.stop(0).finally(() => clearInterval(ticking)));
  await host.ready;
  return { pawl: new PawlClient({ url: host.url }), clock, errors };
}

async function servePage(port, pawlUrl) {
  const outDir = await mkdtemp(join(tmpdir(), 'pawl-chat-'));
  onTestFinished(() => rm(outDir, { recursive: true }));
  const settings = { root: join(EXAMPLE, 'web'), logLevel: 'error', build: { outDir } };
  await build({ ...settings, define: { 'import.meta.env.VITE_PAWL_URL': JSON.stringify(pawlUrl) } });
  const server = await preview({ ...settings, preview: { host: '127.0.0.1', port, strictPort: true } });
  onTestFinished(() => server.close());
}

test('a customer sends a photo, answers a question, corrects themselves, reloads, and is refunded an hour later', async () => {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const model = manualModel();
  const { pawl, clock, errors } = await startPawl(model, origin);
  await servePage(port, pawl.url);
  const browser = await startChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 720, height: 900 } });
  page.on('pageerror', (error) => errors.push(error.message));
  await page.goto(origin);

  const lines = () => page.locator('#messages :is(.bubble, .note, .card)').allInnerTexts();
  const transcript = [];
  const shows = (...newest) => expect.poll(lines).toEqual([...transcript, ...newest]);
  const adds = async (...newest) => {
    await shows(...newest);
    transcript.push(...newest);
  };
  const send = async (text) => {
    await page.getByLabel('Message').fill(text);
    await page.getByRole('button', { name: 'Send' }).click();
  };

  const photo = { name: 'crack.png', mimeType: 'image/png', buffer: Buffer.from(PIXEL, 'base64') };
  await page.getByLabel('Add a photo').setInputFiles(photo);
  await send('It arrived like <b>this</b>.');
  let turn = await model.nextTurn();
  expect(turn.lastMessage.parts).toContainEqual(expect.objectContaining({ type: 'file', data: PIXEL }));
  turn.end({ name: 'orders__list', args: {} });
  turn = await model.nextTurn();
  turn.end({ name: 'pawl__ask', args: { question: 'Which one broke?', options: ['The teapot', 'The jug'] } });
  await adds('It arrived like <b>this</b>.', 'Looked up your orders', 'Which one broke?');

  await page.getByRole('button', { name: 'The teapot' }).click();
  turn = await model.nextTurn();
  expect(turn.lastMessage.results).toMatchObject([{ content: 'The teapot' }]);
  turn.write('I am sorry about');
  await shows('The teapot', 'I am sorry about');

  await send('Wait, I meant the jug.');
  const { id: runId } = (await pawl.runs.list({ status: 'running' })).items[0];
  await expect.poll(async () => (await pawl.runs.events(runId)).at(-1).type).toBe('message.joined');
  turn.write(' your teapot.');
  turn.end();
  await adds('The teapot', 'I am sorry about your teapot.', 'Wait, I meant the jug.');

  turn = await model.nextTurn();
  expect(turn.lastMessage.text).toBe('Wait, I meant the jug.');
  turn.write('The jug, then.');
  await shows('The jug, then.');
  await page.reload();
  await shows('The jug, then.');
  expect(await page.getByAltText('crack.png').evaluate((image) => image.naturalWidth)).toBe(1);
  turn.write(' A colleague will approve the refund.');
  turn.end({ name: 'orders__refund', args: { orderId: 'A-1043', reason: 'It is cracked.' } });
  const promise = 'The jug, then. A colleague will approve the refund.';
  await shows(promise, 'Refund of order A-1043\nWaiting for a support lead');

  clock.jumpTo(clock.now() + HOUR_MS);
  const [task] = (await pawl.tasks.list()).items;
  await pawl.tasks.approve(task.id);
  turn = await model.nextTurn();
  turn.write('Your 28 euros are on their way.');
  turn.end();
  await adds(promise, 'Refund of order A-1043\n€28 refunded', 'Your 28 euros are on their way.');
  const { endedAt } = await pawl.runs.wait(runId);
  expect(Date.parse(endedAt) - Date.parse(task.createdAt)).toBeGreaterThanOrEqual(HOUR_MS);

  await page.reload();
  await shows();
  expect(await page.getByRole('alert').count()).toBe(0);
  expect(errors).toEqual([]);
});
