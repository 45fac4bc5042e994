import { readFileSync } from 'node:fs';
import { EMPTY_LOG } from '@pawl/ports';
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

test.each([{}, { inBackground: true }])(
  'a scrub (%j) leaves nothing of retired logs in the file or its log, and all of the others',
  async (options) => {
    const file = scratchFile();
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
    checked.close();
  },
);
