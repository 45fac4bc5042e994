import { hash, randomBytes } from 'node:crypto';
import { LIMITS } from '@pawl/kernel';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { calling, DONE, onBothStores, shop } from '../world.fixture.ts';

const SHOP = { allowedToolNamespaces: ['shop'], provider: 'openai' };
/** The limit on a start, or on arguments, includes what is around the value. */
const UNDER = LIMITS.valueBytes - 1024;
const OVER = LIMITS.valueBytes + 1;

/** Random, so that no part of it repeats or compresses. */
const text = (length) => randomBytes(length).toString('base64url').slice(0, length);
/** Each row takes 80 bytes of JSON with its comma, and is four of the million values that a result may have. */
const rows = (bytes) =>
  Array.from({ length: Math.ceil(bytes / 80) }, (_, index) => ({
    id: 1_000_000 + index,
    tags: ['x'.repeat(53)],
  }));
/** A failed comparison of the values themselves would print them. */
const digest = (value) => hash('sha256', JSON.stringify(value));

onBothStores('a value of 16 MiB', (world) => {
  // All services share this process, so the work of one would starve the heartbeats of a short lease.
  beforeAll(async () => {
    await world.stop();
    await world.start(SERVICES, { config: { leaseSeconds: 30 } });
  });
  afterEach(() => void world.provider.requests.splice(0));

  async function returning(result) {
    world.handlers.set('a', () => result);
    const agent = await world.agent(SHOP, [calling(shop('a')), DONE]);
    const run = await world.run(agent);
    expect([run.status, world.calls.length]).toEqual(['completed', 1]);
    return { run, shown: world.results(agent)[0] };
  }

  test('is a prompt', async () => {
    const prompt = text(UNDER);
    const agent = await world.agent(SHOP, [DONE]);
    expect((await world.run(agent, { input: { prompt } })).status).toBe('completed');
    expect(digest(world.requests(agent)[0].messages[0].text)).toBe(digest(prompt));
  });

  test.each([
    ['one string', () => text(LIMITS.valueBytes - '""'.length)],
    ['200,000 small things', () => rows(UNDER)],
  ])("is a tool's result of %s, whole in the history and cut for the model", async (_, make) => {
    const result = make();
    expect(JSON.stringify(result).length).toBeGreaterThanOrEqual(UNDER);
    const { run, shown } = await returning(result);
    expect(digest((await world.events(run, 'tool.completed'))[0].result)).toBe(digest(result));
    expect(shown.slice(LIMITS.toolResultChars)).toMatch(
      /^\n\[cut: \d+ of \d+ characters left out\]\n\[Shortened.* ref "3\.1"\.\]$/,
    );
  });

  test("is a call's arguments, which reach the tool and go back to the model", async () => {
    const args = { tag: 'a', data: text(UNDER) };
    const agent = await world.agent(SHOP, [calling(shop('a', { args })), DONE]);
    expect((await world.run(agent)).status).toBe('completed');
    expect(world.calls.map((call) => digest(call.args))).toEqual([digest(args)]);
    expect(digest(world.requests(agent)[1].messages[1].calls[0].args)).toBe(digest(args));
  });

  test('is an answer', async () => {
    const answer = { text: text(UNDER) };
    expect(digest((await world.run(await world.agent(SHOP, [answer]))).output)).toBe(digest(answer));
  });

  // The limit is checked before a value reaches the store, so one store is enough.
  if (world.store === 'mesh') return;

  test('and a byte is refused as a prompt, and starts nothing', async () => {
    const start = world.begin(await world.agent(SHOP, [DONE]), { id: 'big', input: { prompt: text(OVER) } });
    await expect(start).rejects.toMatchObject({
      status: 413,
      message: expect.stringContaining(`larger than ${LIMITS.valueBytes} bytes`),
    });
    await expect(world.pawl.runs.get('big')).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });
  });

  test.each([
    ['one string', () => text(OVER - '""'.length)],
    ['many small things', () => rows(LIMITS.valueBytes)],
  ])("and a byte is refused as a tool's result of %s, and the model is told", async (_, make) => {
    const { shown } = await returning(make());
    expect(shown).toMatch(new RegExp(`TOOL_INVALID_RESULT.*larger than ${LIMITS.valueBytes} bytes`));
  });

  test.each([
    ['an answer', () => ({ text: text(OVER) })],
    ['arguments', () => calling(shop(text(OVER)))],
  ])('and a byte is refused as %s, and fails the run', async (_, make) => {
    const { error } = await world.run(await world.agent(SHOP, [make()]));
    expect(error).toMatchObject({
      code: 'LLM_ERROR',
      message: expect.stringContaining(`more than ${LIMITS.valueBytes} bytes`),
    });
    expect(world.calls.length).toBe(0);
  });
});
