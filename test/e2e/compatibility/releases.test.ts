import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { World } from '../world.fixture.ts';
import { ASKERS, CAST, LARGE, RELEASES, shown } from './cast.fixture.ts';
import { dropDispatches, readJson, redirectedProvider, restoreStore } from './stores.fixture.ts';

const releases = readdirSync(RELEASES);

test('this version has been recorded, with `npm run record-release`', () => {
  expect(releases).toContain(manifest.version);
});

describe.each(releases)('what %s left behind', (release) => {
  const file = (name) => join(RELEASES, release, name);
  const breaking = (proto) =>
    spawnSync('npx', ['buf', 'breaking', proto, '--against', file('proto.binpb')], { encoding: 'utf8' });

  test('its messages are still understood', () => {
    expect(breaking('.')).toMatchObject({ status: 0, stdout: '' });
  });

  test('a change to them would be noticed', () => {
    const copy = mkdtempSync(join(tmpdir(), 'pawl-proto-'));
    onTestFinished(() => rmSync(copy, { recursive: true }));
    for (const name of ['proto', 'buf.yaml']) cpSync(name, join(copy, name), { recursive: true });
    const journal = join(copy, 'proto/pawl/v1/journal.proto');
    writeFileSync(journal, readFileSync(journal, 'utf8').replace('int64 at = 2', 'string at = 2'));
    expect(breaking(copy).stdout).toContain('changed type');
  });

  test.each([
    ['embedded', 'dispatched'],
    ['mesh', 'dispatched'],
    ['mesh', 'never dispatched'],
  ])('its runs open whole, and go on to their ends (%s, %s)', async (store, sent) => {
    const recorded = readJson(file(`${store}.json.gz`));
    const ids = Object.keys(recorded.shown);
    const world = await opened(store);
    const config = await restoreStore(world, file(store));
    if (sent === 'never dispatched') await dropDispatches(world);

    await world.start(['gateway'], { config });
    expect(await shown(world, ids)).toMatchObject(recorded.shown);
    expect(await Promise.all(ids.map((id) => world.pawl.runs.journal(id)))).toMatchObject(
      recorded.journals.map(({ entries }) => ({ entries })),
    );
    expect((await world.pawl.runs.list()).items.map(({ id }) => id).sort()).toEqual(ids);

    await world.stop();
    await world.start(SERVICES, { config, provider: redirectedProvider(world) });
    expect((await world.end({ id: 'overdue' })).error.code).toBe('AGENT_APPROVAL_TIMEOUT');
    for (const { id, kind } of (await world.pawl.tasks.list()).items) {
      await (kind === 'input'
        ? world.pawl.tasks.reply(id, { value: { said: 'Yes.' } })
        : world.pawl.tasks.approve(id));
    }
    for (const id of ids.filter((each) => each in ASKERS)) {
      expect(await world.end({ id })).toSatisfy(
        ({ status, output }) => status === 'completed' && JSON.stringify(output).includes('Yes.'),
      );
    }
    const live = ids.filter((id) => id !== 'overdue' && id !== 'failed' && !(id in ASKERS));
    const ended = await Promise.all(live.map((id) => world.end({ id })));
    expect(ended.filter(({ output }) => output?.text !== 'Done.')).toEqual([]);

    // Only the calls that had no result are made.
    expect(world.tags.toSorted()).toEqual(
      [
        'after large',
        'before',
        'before',
        'before',
        'chat',
        'deferred',
        'doubted',
        'queued',
        'responses',
      ].toSorted(),
    );
    expect(world.results('large')[0].startsWith(LARGE.slice(0, 100_000))).toBe(true);

    await world.run('talker', { conversationId: 'talk', input: { prompt: 'Second.' } });
    expect(world.requests('talker')[0].messages.map(({ text }) => text)).toEqual([
      'First.',
      'Done.',
      'Second.',
    ]);
    expect((await world.run('plain')).ref).toBe('plain@1');
    expect(world.provider.rejections).toEqual([]);
  });
});

async function opened(store) {
  const world = new World(store);
  await world.open();
  onTestFinished(() => world.close());
  for (const [name, [, script]] of Object.entries(CAST)) world.script(name, script);
  return world;
}
