import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { wire } from '../../../libs/protocol/src/wire.ts';
import { calling, DONE, useWorld } from '../world.fixture.ts';
import { Container } from './container.fixture.ts';
import { CACHE, ROOT, run, scratch } from './programs.fixture.ts';

const world = useWorld('mesh');
let program;

const shout = (text) => ({ name: 'kit__shout', args: { text } });
const pause = (seconds) => ({ name: 'kit__pause', args: { seconds } });
const agentFor = (...calls) =>
  world.agent({ allowedToolNamespaces: ['kit'], parallelToolCalls: true }, [calling(...calls), DONE]);
const queue = () => world.queue('tool.kit');
const drained = () => expect.poll(queue).toMatchObject({ waiting: 0, inFlight: 0 });

async function startWorker(...flags) {
  const worker = await Container.create(['/data'], {});
  worker.start([program, '-lease=2s', ...flags], { PAWL_NATS_URL: world.nats.url });
  await worker.until(() => worker.output.includes('ready'));
  const keys = () => [...worker.output.matchAll(/with the key (\S+)/g)].map(([, key]) => key);
  return Object.assign(worker, { keys, called: () => expect.poll(keys).toHaveLength(1) });
}

async function connectToNats() {
  const nats = await connect({ servers: world.nats.url });
  onTestFinished(() => nats.close());
  return nats;
}

beforeAll(async () => {
  // Nothing else of the repository is there to build against.
  const dir = await scratch();
  for (const path of ['proto', 'examples/go-worker'])
    await cp(join(ROOT, path), join(dir, path), { recursive: true });
  const cwd = join(dir, 'examples/go-worker');
  const PATH = `${dir}:/usr/bin:${process.env.PATH}`;
  const env = {
    PATH,
    GO111MODULE: 'off',
    GOPATH: '/usr/share/gocode',
    GOCACHE: join(CACHE, 'go'),
    CGO_ENABLED: '0',
  };
  await run('go', ['build', '-o', dir, 'google.golang.org/protobuf/cmd/protoc-gen-go'], { cwd, env });
  await run('go', ['generate'], { cwd, env });
  await run('go', ['build', '-o', (program = join(dir, 'worker'))], { cwd, env });

  const publish = [join(ROOT, 'dist/cli/main.js'), 'publish', '--tools', '--namespaces', 'kit'];
  await run(process.execPath, publish, {
    cwd,
    env: { PAWL_NATS_URL: world.nats.url, PAWL_REDIS_URL: world.redis.url },
  });
}, 600_000);

test('calls that waited for the worker get their results, and bad arguments go to the model', async () => {
  const agent = await agentFor(shout('café'), shout(7));
  const started = await world.begin(agent);
  await expect.poll(queue).toMatchObject({ waiting: 1, workers: 0 });
  await startWorker();
  expect(await world.end(started)).toMatchObject({ status: 'completed' });
  expect(world.results(agent)).toEqual(['CAFÉ', expect.stringContaining('Invalid arguments for kit:shout')]);
  await expect.poll(queue).toMatchObject({ waiting: 0, inFlight: 0, workers: 1 });
});

test('an argument and a result of 1.5 MB go through blobs', async () => {
  await startWorker();
  const text = Array.from({ length: 200_000 }, (_, at) => `w${at}`).join(' ');
  const ended = await world.run(await agentFor(shout(text)));
  expect(ended.status).toBe('completed');
  expect(JSON.stringify(await world.pawl.runs.events(ended.id)).includes(text.toUpperCase())).toBe(true);
});

test('a stray acknowledgement over a blob or in the place of a result does not disturb a call', async () => {
  const text = 'x'.repeat(70_000);
  const agent = await agentFor(shout(text));
  await (await startWorker()).stop();
  const started = await world.begin(agent);
  await expect.poll(queue).toMatchObject({ waiting: 1 });
  await world.stop(['reducer']);

  const nats = await connectToNats();
  const { streams } = await jetstreamManager(nats);
  const { state } = await streams.info('PAWL_BLOBS', { subjects_filter: `pawl.blob.${started.id}.>` });
  for (const subject of [
    ...Object.keys(state.subjects),
    `pawl.queue.reducer.inputs.${started.id}.t1c1.1.settle`,
  ])
    await jetstream(nats).publish(subject, '{"stream":"PAWL_INTAKE", "seq":7}');
  await (await startWorker()).called();

  await world.start(['reducer']);
  expect(await world.end(started)).toMatchObject({ status: 'completed' });
  expect(world.results(agent)).toEqual([text.toUpperCase()]);
});

test('a call that outlasts its lease and a SIGTERM is made once', async () => {
  const first = await startWorker();
  const agent = await agentFor(pause(5));
  const started = await world.begin(agent);
  await first.called();
  const second = await startWorker();
  expect(await first.stop()).toBe(0);
  expect(await world.end(started)).toMatchObject({ status: 'completed' });
  expect([world.results(agent), second.keys()]).toEqual([first.keys(), []]);
});

test.each(['SIGKILL', 'SIGTERM'])('a call that %s cuts short is made again with its key', async (signal) => {
  const first = await startWorker('-grace=0s');
  const agent = await agentFor(pause(2));
  const started = await world.begin(agent);
  await first.called();
  await first.stop(signal);
  const second = await startWorker();
  expect(await world.end(started)).toMatchObject({ status: 'completed' });
  expect([world.results(agent), second.keys()]).toEqual([first.keys(), first.keys()]);
});

async function beginApproved(call) {
  const fields = { allowedToolNamespaces: ['kit'], approvalNamespaces: ['kit'], approvalMode: 'before' };
  const started = await world.begin(await world.agent(fields, [calling(call), DONE]));
  await world.pawl.tasks.approve((await world.tasks(started))[0].id);
  return started;
}

test('an approved call is claimed, and then made', async () => {
  const worker = await startWorker();
  const ended = await world.end(await beginApproved(shout('yes')));
  expect(await world.events(ended, 'call.claimed')).toHaveLength(1);
  expect([ended.status, worker.keys().length]).toEqual(['completed', 1]);
});

test('an approved call that SIGKILL cuts short goes to a person, and is not made again', async () => {
  const first = await startWorker();
  const started = await beginApproved(pause(600));
  await first.called();
  await first.stop('SIGKILL');
  const second = await startWorker();
  expect(await world.tasks(started)).toMatchObject([{ kind: 'unknown-outcome' }]);
  await drained();
  expect(second.keys()).toEqual([]);
  await world.pawl.runs.cancel(started.id);
});

test('cancelling a run aborts its call', async () => {
  const worker = await startWorker();
  const started = await world.begin(await agentFor(pause(600)));
  await worker.called();
  await world.pawl.runs.cancel(started.id);
  await expect.poll(() => worker.output).toContain(`aborted ${worker.keys()[0]}`);
  await drained();
});

test('a job that comes back while its result is queued makes no call, and asks for a repair', async () => {
  await (await startWorker()).stop();
  const agent = await agentFor(shout('once'));
  const started = await world.begin(agent);
  const nats = await connectToNats();
  const js = jetstream(nats);
  const message = await (await js.consumers.get('PAWL_TOOL', 'kit')).next();
  await world.stop(['reducer']);

  // As a worker that dies between its report and its acknowledgement.
  const { runId, effectId, attempt } = wire.CallJob.decode(message.data);
  const key = `pawl.queue.reducer.inputs.${runId}.${effectId}.${attempt}`;
  const settle = { effectId, attempt, value: { json: Buffer.from('"EARLIER"') } };
  await js.publish(`${key}.settle`, wire.ReducerJob.encode({ runId, settle }).finish());
  const worker = await startWorker();
  await drained();
  const { streams } = await jetstreamManager(nats);
  const { data } = await streams.getMessage('PAWL_REDUCER', { last_by_subj: `${key}.repair.2` });
  expect(wire.ReducerJob.decode(data)).toMatchObject({ runId, repair: { effectId, attempt } });

  await world.start(['reducer']);
  expect(await world.end(started)).toMatchObject({ status: 'completed' });
  expect([world.results(agent), worker.keys()]).toEqual([['EARLIER'], []]);
});

test('a job that three workers lost becomes an incident', async () => {
  await (await startWorker()).stop();
  const started = await world.begin(await agentFor(shout('lost')));
  const consumer = await jetstream(await connectToNats()).consumers.get('PAWL_TOOL', 'kit');
  for (let taken = 0; taken < 3; taken++) (await consumer.next()).nak();
  await startWorker();
  await expect
    .poll(async () => JSON.stringify(await world.pawl.runs.events(started.id)))
    .toContain('WORKER_LOST');
  expect(await world.end(started)).toMatchObject({ status: 'completed' });
});

test('a job that cannot be read becomes a dead letter', async () => {
  await startWorker();
  await jetstream(await connectToNats()).publish('pawl.queue.tool.kit.junk', 'junk');
  await drained();
  expect((await world.pawl.deadLetters.list()).items).toMatchObject([{ source: 'tool.kit' }]);
});
