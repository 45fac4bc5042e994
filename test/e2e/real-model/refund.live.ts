import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PawlClient } from '@pawl/client';
import { loadConfig } from '@pawl/config';
import { startNats, startRedis } from '@pawl/servers';
import { replayJournal } from '@pawl/testing';
import { connect } from 'nats';
import { expect, onTestFinished, test } from 'vitest';
import { launch, SERVICES } from '../../../apps/cli/src/launch.ts';
import { serveModel } from './llama.fixture.ts';

// `npm run test:model`: nothing here is scripted but the approver.

const MODEL = 'HuggingFaceTB/SmolLM2-1.7B-Instruct';
const REFUND = { order: 'A-1042', amount: 59 };
/** Only the tool knows it, so an answer that has it was written from the tool's result. */
const RECEIPT = 'R-7731';

const specOf = (baseURL: string): string => `---
name: refund
provider: openai
model: ${MODEL}
baseURL: ${baseURL}
maxTokens: 128
maxIterations: 3
allowedToolNamespaces: [orders]
approvalNamespaces: [orders:refund]
approvers: [finance]
---
You pay refunds for a shop.
`;

/** Starts NATS, Redis and the six services. Each call of `orders:refund` is added to `payments`. */
async function startMesh(payments: object[]): Promise<{ natsUrl: string; pawl: PawlClient }> {
  const folder = await mkdtemp(join(tmpdir(), 'pawl-model-'));
  const [nats, redis] = await Promise.all([startNats(), startRedis()]);
  const config = await loadConfig({ PAWL_NATS_URL: nats.url, PAWL_REDIS_URL: redis.url }, folder);
  const refund = {
    description: 'Refunds an order.',
    input: {
      type: 'object',
      properties: {
        order: { type: 'string', description: 'The id of the order.' },
        amount: { type: 'integer', description: 'The amount in euros.' },
      },
      required: ['order', 'amount'],
    },
    run(args: object): string {
      payments.push(args);
      return `The refund is paid, and its receipt number is ${RECEIPT}.`;
    },
  };
  const log = { info: () => undefined, warn: () => undefined, error: console.error };
  const options = { config, log, port: 0, connectors: [{ namespace: 'orders', operations: { refund } }] };
  const hosts = await Promise.all(SERVICES.map((service) => launch({ ...options, services: [service] })));
  onTestFinished(async () => {
    await Promise.all(hosts.map((host) => host.stop(0)));
    await Promise.all([nats.stop(), redis.stop(), rm(folder, { recursive: true })]);
  });
  await Promise.all(hosts.map(({ ready }) => ready));
  return { natsUrl: nats.url, pawl: new PawlClient({ url: hosts[SERVICES.indexOf('gateway')].url }) };
}

test(`${MODEL} asks for a refund, which is paid once it is approved, and answers with the receipt`, async () => {
  const model = await serveModel(MODEL, 2048);
  onTestFinished(() => model.stop());
  const payments = [];
  const { natsUrl, pawl } = await startMesh(payments);
  await pawl.publish({ file: 'refund.md', source: specOf(`${model.origin}/v1`) });

  const caller = await connect({ servers: natsUrl });
  onTestFinished(() => caller.close());
  const results = [];
  caller.subscribe('agent.result.refund-1', { callback: (_, message) => results.push(message.json()) });
  const prompt = `Order ${REFUND.order} arrived cracked. Please refund the ${REFUND.amount} euros.`;
  await caller
    .jetstream()
    .publish('agent.run', JSON.stringify({ id: 'refund-1', agentRef: 'refund', prompt }));

  const openTasks = async () => (await pawl.tasks.list()).items;
  await expect.poll(async () => [...results, ...(await openTasks())]).not.toEqual([]);
  expect(results).toEqual([]);
  const [task] = await openTasks();
  console.log(`The model asks for: ${JSON.stringify(task.call)}`);
  expect(task).toMatchObject({ kind: 'approval', groups: ['finance'] });
  expect(task.call).toMatchObject({ tool: 'orders:refund', args: REFUND });
  expect(payments).toEqual([]);

  await pawl.tasks.approve(task.id);
  await expect
    .poll(async () => [...results, ...(await openTasks())].filter(({ id }) => id !== task.id))
    .not.toEqual([]);
  console.log(`The model answers: ${results[0]?.output?.text}`);
  expect(results[0]).toMatchObject({
    status: 'completed',
    output: { text: expect.stringContaining(RECEIPT) },
  });
  expect(results[0].usage.outputTokens).toBeGreaterThan(0);
  expect(payments).toEqual([REFUND]);
  await replayJournal(await pawl.runs.journal('refund-1'));
});
