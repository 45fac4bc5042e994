import { readFileSync, writeFileSync } from 'node:fs';
import { EMPTY_LOG } from '@pawl/ports';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { bytes, range, text } from '../../../protocol/ports/src/contract.fixture.ts';
import { openFile } from './open-file.ts';
import { open, scratchFile } from './store.fixture.ts';

const NEVER = new AbortController().signal;
/** Enough for several pointer maps, and for SQLite to leave copies of rows behind as it rebalances. */
const IDS = range(2400);
const STEPS = [1, 2, 3, 4];

const content = (id, step) => `<${id}>`.repeat(20 + ((id * step * 7919) % 199));

function idsOnDisk(file) {
  const all = [file, `${file}-wal`].map((path) => readFileSync(path, 'latin1')).join();
  return new Set(all.match(/(?<=<)\d+(?=><)/g)?.map(Number));
}

function patch(file, change) {
  const bytes = readFileSync(file);
  change(bytes);
  writeFileSync(file, bytes);
}

/** An empty file, as another program would make it. Some builds of SQLite set aside the last bytes of each page. */
function foreignFile(autoVacuum, reservedBytes) {
  const file = scratchFile();
  const db = new Database(file);
  db.exec(`PRAGMA auto_vacuum = ${autoVacuum}; PRAGMA user_version = 1`);
  db.close();
  patch(file, (header) => {
    header.writeUInt8(reservedBytes, 20);
    header.writeUInt16BE(header.readUInt16BE(16) - reservedBytes, 105);
  });
  return file;
}

test.each([
  ['', scratchFile, {}],
  [' in the background', scratchFile, { inBackground: true }],
  [' of pages with reserved bytes', () => foreignFile('INCREMENTAL', 12), {}],
  [' of a file without pointer maps', () => foreignFile('NONE', 0), {}],
])(
  'a scrub%s leaves nothing of retired logs in the file or its log, and all of the others',
  async (_, newFile, options) => {
    const file = newFile();
    const { broker } = open(file);
    const heads = new Map(IDS.map((id) => [id, EMPTY_LOG]));
    const append = async (id, step) =>
      heads.set(id, await broker.journal.commit(`run.${id}`, heads.get(id), bytes(content(id, step)), []));
    for (const step of STEPS) await Promise.all(IDS.map((id) => append(id, step)));
    await Promise.all(range(40).map((id) => broker.blobs.put(`${id}.hash`, bytes(`<${id}>`.repeat(9000)))));

    const isKept = (id) => id % 5 > 2;
    for (const remainder of [0, 1, 2]) {
      const retired = IDS.filter((id) => id % 5 === remainder);
      await Promise.all(
        retired.map((id) => broker.journal.retire(`run.${id}`, heads.get(id), bytes('tombstone'))),
      );
      await broker.journal.erase('run.0', NEVER);
    }
    await broker.close();
    const db = openFile(file);
    // Deleting alone has not been enough.
    expect([...idsOnDisk(file)].filter((id) => !isKept(id))).not.toEqual([]);
    db.close();

    const again = open(file).broker;
    await Promise.all(range(2).map(() => again.journal.scrub(NEVER, options)));
    expect([...idsOnDisk(file)].sort((a, b) => a - b)).toEqual(IDS.filter(isKept));
    for (const id of IDS.filter(isKept)) {
      const { entries } = await again.journal.read(`run.${id}`, EMPTY_LOG);
      expect(entries.map(text)).toEqual(STEPS.map((step) => content(id, step)));
    }
    expect(text(await again.blobs.get('3.hash'))).toBe('<3>'.repeat(9000));
    await again.close();
    const checked = openFile(file);
    expect(checked.all('PRAGMA store.integrity_check')).toEqual([{ integrity_check: 'ok' }]);
    expect(checked.number('PRAGMA store.auto_vacuum')).toBe(2);
    checked.close();
  },
);

test('a scrub refuses a page that its pointer map describes wrongly, and leaves its content alone', async () => {
  const file = scratchFile();
  const { broker } = open(file);
  const value = '<1>'.repeat(9000);
  await broker.blobs.put('1.hash', bytes(value));
  await broker.close();
  const [LATER_OVERFLOW, BTREE] = [4, 5];
  patch(file, (all) => {
    const map = all.subarray(all.readUInt16BE(16));
    map[map.findIndex((kind, at) => at % 5 === 0 && kind === LATER_OVERFLOW)] = BTREE;
  });

  const again = open(file).broker;
  await expect(again.journal.scrub(NEVER)).rejects.toThrow('is damaged');
  expect(text(await again.blobs.get('1.hash'))).toBe(value);
});
