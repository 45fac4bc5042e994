import { get as rawGet } from 'node:http';
import { json } from 'node:stream/consumers';
import { PawlClient } from '@pawl/client';
import { expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { conversation } from './contract/responses/conversations.ts';
import { echo, expectProblem, refund, serve } from './gateway.fixture.ts';

const MIB = 1024 * 1024;

async function connect() {
  const gateway = await serve();
  const pawl = new PawlClient({ url: gateway.url });
  return {
    ...gateway,
    pawl,
    say: (conversationId, prompt = 'Hi.') => pawl.run(echo(prompt, { conversationId })),
  };
}

async function pagesOf(pawl, id, query) {
  const pages = [await pawl.conversations.get(id, query)];
  while (pages.at(-1).next)
    pages.push(await pawl.conversations.get(id, { ...query, cursor: pages.at(-1).next }));
  return pages;
}

test('only its caller and viewers within its context read a conversation, and others cannot tell that it exists', async () => {
  const [acme, globex] = [{ tenant: 'acme' }, { tenant: 'globex' }];
  const users = {
    owner: { user: 'shop', roles: ['caller'], context: acme },
    viewer: { user: 'auditor', roles: ['viewer'] },
    acmeViewer: { user: 'auditor', roles: ['viewer'], context: acme },
    otherCaller: { user: 'billing', roles: ['caller'] },
    sameUserElsewhere: { user: 'shop', roles: ['caller'], context: globex },
    otherAdmin: { user: 'root', roles: ['admin'], context: globex },
  };
  const tokens = Object.entries(users).map(([secretRef, entry]) => ({ secretRef, ...entry }));
  const env = Object.fromEntries(tokens.map(({ secretRef }) => [`PAWL_SECRET_${secretRef}`, secretRef]));
  const { as } = await serve({ settings: stringify({ auth: { tokens } }), env });
  const unknown = await as('owner').get('/v1/conversations/c');
  expectProblem(unknown, 404, 'CONVERSATION_NOT_FOUND');

  await as('owner').post('/v1/runs?wait=30', echo('Hi.', { conversationId: 'c' }));
  for (const token of ['owner', 'viewer', 'acmeViewer'])
    expect((await as(token).get('/v1/conversations/c')).body.items).toHaveLength(2);
  for (const token of ['otherCaller', 'sameUserElsewhere', 'otherAdmin']) {
    for (const query of ['', '?cursor=x'])
      expect((await as(token).get(`/v1/conversations/c${query}`)).body).toEqual(unknown.body);
  }
});

test('an id is any text', async () => {
  const { pawl, say, port } = await connect();
  for (const id of ['a/b', '../runs', 'a.b.', '...', '50%2F?x=1#y;z', ' é\n😀', '€'.repeat(256)]) {
    const run = await say(id);
    expect((await pawl.conversations.get(id)).items[0].runId).toBe(run.id);
  }

  // `fetch` would resolve this one as a step up in the path.
  await say('..');
  const response = await new Promise((resolve) =>
    rawGet({ host: '127.0.0.1', port, path: '/v1/conversations/%2E%2E' }, resolve),
  );
  expect(await json(response)).toMatchObject({ id: '..', items: { length: 2 } });
});

test('a bad query is refused with its cause', async () => {
  const { get, say } = await connect();
  await Promise.all([say('c'), say('d')]);
  const { next } = (await get('/v1/conversations/c?limit=1')).body;
  for (const [path, cause] of [
    ['c?limit=0', /limit/],
    ['c?from=middle', /from must be start or end/],
    ['c?cursor=x', /not from this conversation/],
    [`c?cursor=${next.slice(0, -4)}`, /not from this conversation/],
    [`d?cursor=${next}`, /not from this conversation/],
    [`c?cursor=${next}&from=end`, /reads from the start/],
  ])
    expectProblem(await get(`/v1/conversations/${path}`), 400, 'INVALID_INPUT', cause);
});

test('pages from either end make up the conversation, and each reads as few journals in a long one as in a short one', async () => {
  const { core, pawl, say } = await connect();
  const reads = vi.spyOn(core.runs, 'entries');
  const mostReads = async (id) => {
    const counts = [];
    for (const from of ['start', 'end']) {
      let cursor;
      do {
        reads.mockClear();
        cursor = (await pawl.conversations.get(id, { from, cursor, limit: 4 })).next;
        counts.push(reads.mock.calls.length);
      } while (cursor);
    }
    return Math.max(...counts);
  };
  for (let n = 0; n < 6; n++) await say('short');
  for (let n = 0; n < 40; n++) await say('long', `Message ${n}`);
  expect([await mostReads('short'), await mostReads('long')]).toEqual([4, 4]);

  const { items } = await pawl.conversations.get('long', { limit: 1000 });
  expect(new Set(items.map(({ id }) => id)).size).toBe(80);
  expect((await pagesOf(pawl, 'long', { limit: 7 })).flatMap((page) => page.items)).toEqual(items);
  const backwards = await pagesOf(pawl, 'long', { limit: 7, from: 'end' });
  expect(backwards.reverse().flatMap((page) => page.items)).toEqual(items);
});

test('the journals of skipped messages are never read', async () => {
  const { core, pawl, park } = await connect();
  const [task] = await park({ ...refund('r1'), conversationId: 'c' });
  for (let n = 0; n < 5; n++)
    await pawl.runs.start({ ...refund(`s${n}`), conversationId: 'c', whenBusy: 'skip' });
  const reads = vi.spyOn(core.runs, 'entries');
  const waiting = await pawl.conversations.get('c', { from: 'end' });
  expect(conversation.parse(waiting)).toEqual(waiting);

  await pawl.tasks.approve(task.id);
  await expect.poll(() => core.conversations.line('c')).toEqual([]);
  expect((await pawl.conversations.get('c', { from: 'end' })).items).toHaveLength(3);
  expect(reads.mock.calls).toEqual([['r1'], ['r1']]);
});

test('a page holds whole files up to its size in bytes, and a larger one alone', async () => {
  const { core, pawl } = await connect();
  const photos = [1.5, 1.5, 1.5, 5].map((size, n) => ({
    type: 'file',
    mediaType: 'image/png',
    name: `${n}.png`,
    data: 'A'.repeat(size * MIB),
  }));
  for (const [n, photo] of photos.entries()) {
    const start = echo([{ type: 'text', text: 'Look.' }, photo], { id: `r${n}`, conversationId: 'c' });
    await core.reducer.ask(start.id, { type: 'start', start });
    await pawl.runs.wait(start.id);
  }

  const pages = await pagesOf(pawl, 'c', {});
  const shown = ({ items }) => items.map(({ files }) => files?.[0].name ?? 'answer');
  expect(pages.map(shown)).toEqual([
    ['0.png', 'answer', '1.png', 'answer'],
    ['2.png', 'answer'],
    ['3.png'],
    ['answer'],
  ]);
  const [{ text, files }] = pages[2].items;
  expect([text, files[0].data === photos[3].data]).toEqual(['Look.', true]);
});
