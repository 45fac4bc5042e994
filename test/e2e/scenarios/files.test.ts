import { join } from 'node:path';
import { sampleFile, samplePhoto } from '@pawl/fake-providers';
import { estimateTokens } from '@pawl/runtime';
import { userMessage } from '@pawl/kernel';
import { connect, headers } from 'nats';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { wire } from '../../../libs/protocol/src/wire.ts';
import { Connection, STORE } from '../../../libs/stores/sqlite/src/connection.ts';
import { DeskServer } from '../../../libs/tools/mcp/src/server.fixture.ts';
import { calling, DONE, ONE_HOST, shop, useWorld } from '../world.fixture.ts';

const SHOP = { allowedToolNamespaces: ['shop'] };
const PHOTO = samplePhoto('photo.png', 30_000);
const MARKER = '[file "photo.png": image/png]';

const showing = (file) => ({ prompt: [{ type: 'text', text: 'Look.' }, file] });
const bare = (...files) => files.map(({ mediaType, data }) => ({ mediaType, data }));
const filesSeen = (world, agent) =>
  world
    .requests(agent)
    .at(-1)
    .messages.flatMap((message) => message.results ?? message)
    .flatMap(({ files = [] }) => files);

test('a quota does not count a photo as text', () => {
  const request = { target: { maxTokens: 0 }, system: '', tools: [] };
  const messages = [userMessage([samplePhoto('large.png', 1_000_000)])];
  expect(estimateTokens({ ...request, messages })).toSatisfy((tokens) => tokens > 1600 && tokens < 1700);
});

describe.each(['embedded', 'mesh', 'dbos'])('files (%s)', (store) => {
  const world = useWorld(store);

  test("a prompt's and a result's files reach the model, also in the conversation's next run", async () => {
    const shot = samplePhoto('shot.png', 200_000);
    world.handlers.set('look', () => ({ shot, seen: 'A crack.' }));
    const agent = await world.agent(SHOP, [{ reasoning: 'Hm.', ...calling(shop('look')) }, DONE]);
    await world.run(agent, { input: showing(PHOTO), conversationId: 'photos' });
    const run = await world.run(agent, { conversationId: 'photos' });

    expect([run.status, filesSeen(world, agent)]).toEqual(['completed', bare(PHOTO, shot)]);
    expect(world.results(agent)[0]).toContain('"seen":"A crack."');
  });

  test('a file that the provider refuses ends neither the run nor the conversation', async () => {
    const agent = await world.agent({}, [{ reasoning: 'Hm.', ...DONE }]);
    const broken = sampleFile('broken.png', 'image/png', 'No image.');
    const first = await world.run(agent, { input: showing(broken), conversationId: 'broken' });
    const second = await world.run(agent, { input: showing(PHOTO), conversationId: 'broken' });

    expect([first.status, second.status, filesSeen(world, agent)]).toEqual([
      'completed',
      'completed',
      bare(PHOTO),
    ]);
    expect(world.provider.rejections.splice(0)).toHaveLength(1);
  });

  if (store === 'mesh') overNats(world);
  if (store !== 'dbos') storedOnce(world);
});

function overNats(world) {
  test('a start over NATS has files in JSON and in protobuf', async () => {
    const nats = await connect({ servers: world.nats.url });
    const agentRef = await world.agent({}, [DONE]);
    const asProtobuf = headers();
    asProtobuf.set('Content-Type', 'application/protobuf');
    const promptParts = [{ file: { ...PHOTO, data: Buffer.from(PHOTO.data, 'base64') } }];
    const start = wire.StartRequest.encode({ id: 'binary', agentRef, prompt: 'Look.', promptParts }).finish();
    await nats.jetstream().publish('agent.run', start, { headers: asProtobuf });
    await nats
      .jetstream()
      .publish('ai.generate', JSON.stringify({ id: 'json', agentRef, ...showing(PHOTO) }));
    await nats.close();

    const asked = [{ role: 'user', text: `Look.\n${MARKER}`, files: bare(PHOTO) }];
    await expect.poll(() => world.requests(agentRef).map(({ messages }) => messages)).toEqual([asked, asked]);
    await Promise.all(['binary', 'json'].map((id) => world.end({ id })));
  });
}

function storedOnce(world) {
  const TURNS = 10;

  async function storedBytes() {
    if (world.store === 'mesh') {
      const nats = await connect({ servers: world.nats.url });
      const streams = await (await nats.jetstreamManager()).streams.list().next();
      await nats.close();
      return streams.reduce((sum, { state }) => sum + state.bytes, 0);
    }
    // The file's size would hide what goes into pages that earlier runs have freed.
    await world.stop();
    const db = new Connection(join(world.config.dataDir, 'pawl.db'));
    const pragma = (name) => db.number(`PRAGMA ${STORE}.${name}`);
    const bytes = (pragma('page_count') - pragma('freelist_count')) * pragma('page_size');
    db.close();
    await world.start();
    return bytes;
  }

  /** What a conversation of ten turns adds to the store, with a photo in one place. */
  async function growth(place, photo) {
    const agent = await world.agent(SHOP, [calling(shop('look')), DONE]);
    const before = await storedBytes();
    const start = (where, more = {}) =>
      world.begin(agent, {
        conversationId: agent,
        ...(place === where && { input: showing(photo) }),
        ...more,
      });
    const { promise: joined, resolve: answer } = deferred();
    world.handlers.set('look', () => joined.then(() => (place === 'result' ? photo : 'Nothing.')));
    const first = await start('prompt');
    await expect.poll(() => world.calls.some(({ runId }) => runId === first.id)).toBe(true);
    const second = await start('joined prompt', { whenBusy: 'join' });
    await expect.poll(() => world.events(first, 'message.joined')).toHaveLength(1);
    answer();
    await world.end(second);
    for (let turn = 2; turn < TURNS; turn++) await world.run(agent, { conversationId: agent });
    expect([world.requests(agent).length, filesSeen(world, agent)]).toEqual([
      TURNS,
      photo ? bare(photo) : [],
    ]);
    return (await storedBytes()) - before;
  }

  test('a photo is stored once by each run that has it', async () => {
    const plain = await growth('nowhere');
    for (const bytes of [1_000_000, 30_000]) {
      for (const [place, runs] of Object.entries({ prompt: 1, 'joined prompt': 2, result: 1 })) {
        const photo = samplePhoto('photo.png', bytes);
        const copies = ((await growth(place, photo)) - plain) / photo.data.length;
        expect.soft(copies, `${bytes} bytes in a ${place}`).toBeCloseTo(runs, 0);
      }
    }
  });
}

function deferred() {
  let resolve;
  return { promise: new Promise((done) => (resolve = done)), resolve };
}

describe(`files (${ONE_HOST})`, () => {
  const desk = new DeskServer();
  const content = [
    { type: 'image', mimeType: 'image/png', data: samplePhoto('', 240_000).data },
    { type: 'text', text: 'The basket shows two inner tubes.' },
  ];
  desk.tools.set('look', { run: () => ({ content }) });
  beforeAll(() => desk.start());
  afterAll(() => desk.stop());
  const world = useWorld(ONE_HOST, () => ({ mcp: { desk: { url: desk.url } } }));

  test.each([
    [undefined, 1],
    [[], 0],
  ])(
    "an MCP tool's screenshot is never text, and the text after it arrives (fileTypes %j)",
    async (fileTypes, files) => {
      const fields = { provider: 'openai', allowedToolNamespaces: ['desk'], fileTypes };
      const agent = await world.agent(fields, [calling({ name: 'desk__look' }), DONE]);
      await world.run(agent);

      const [result] = world.results(agent);
      expect(result).toContain('["[file: image/png]","The basket shows two inner tubes."]');
      expect([result.length < 200, filesSeen(world, agent).length]).toEqual([true, files]);
    },
  );

  test('an instruction gets markers, and a fork may bring another file', async () => {
    const agent = await world.agent({}, [DONE], 'Asked: ${prompt} With: ${extra}');
    const run = await world.run(agent, { input: { ...showing(PHOTO), extra: PHOTO } });
    expect(world.requests(agent)[0].system).toBe(`Asked: Look.\n${MARKER} With: ${MARKER}`);

    const other = samplePhoto();
    await world.end(await world.pawl.runs.fork(run.id, { at: 1, variables: showing(other) }));
    expect(filesSeen(world, agent)).toEqual(bare(other));
  });

  test('a reply to a question may be a photo', async () => {
    const ask = { name: 'pawl__ask', args: { question: 'A photo?' } };
    const agent = await world.agent({ askUser: true }, [calling(ask), DONE]);
    await world.tasks(await world.begin(agent, { conversationId: 'asking' }));
    await world.run(agent, { input: showing(PHOTO), conversationId: 'asking' });

    expect(filesSeen(world, agent)).toEqual(bare(PHOTO));
    expect(world.results(agent)[0]).toContain(`Look.\n${MARKER}`);
  });

  test("a workflow's agent and infer nodes send the files that they read", async () => {
    const agentRef = await world.agent({}, [{ text: '{"ok":true}' }]);
    const graph = row(
      { kind: 'infer', agentRef, prompt: 'Whole?', reads: ['claim'], schema: { ok: 'boolean' }, writes: 'a' },
      { kind: 'agent', agentRef, instruction: 'Judge.', reads: ['claim'], writes: 'b' },
    );
    await world.end(await world.flow(graph, { board: { claim: { photo: PHOTO } } }));

    const asked = world
      .requests(agentRef)
      .map(({ messages: [{ text, files }] }) => [text.length < 300, files]);
    expect(asked).toEqual(Array(2).fill([true, bare(PHOTO)]));
  });

  test('a list of tasks has markers, and the task itself has the file', async () => {
    world.handlers.set('look', () => PHOTO);
    const gate = { approvalNamespaces: ['shop'], approvalMode: 'after' };
    const agent = await world.agent({ ...SHOP, ...gate }, [calling(shop('look')), DONE]);
    const run = await world.begin(agent, { input: showing(PHOTO) });
    const [listed] = await world.tasks(run);

    expect(listed).toMatchObject({
      abridged: true,
      call: { result: MARKER },
      payload: { prompt: `Look.\n${MARKER}` },
    });
    expect((await world.pawl.tasks.get(listed.id)).call.result).toEqual(PHOTO);
    await world.pawl.tasks.approve(listed.id);
    expect((await world.end(run)).status).toBe('completed');
  });
});
