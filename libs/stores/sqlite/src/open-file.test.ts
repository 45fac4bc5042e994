import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { EMPTY_LOG, Unavailable } from '@pawl/ports';
import Database from 'libsql';
import { build } from 'tsdown';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { bytes, collect, QUEUE } from '../../../protocol/ports/src/contract.fixture.ts';
import { openFile } from './open-file.ts';
import { open, scratchFile } from './store.fixture.ts';

const failure = (code: string, text: string) =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

describe('the file', () => {
  test('its folder is made, whatever its name', async () => {
    const folder = join(dirname(scratchFile()), `it's new`, '100% 🦀?');
    await open(join(folder, 'pawl.db')).broker.close();
    expect(readdirSync(folder)).toEqual(['pawl.db']);
  });

  const modesIn = (folder) =>
    Object.fromEntries(
      ['.', ...readdirSync(folder)].map((name) => [name, statSync(join(folder, name)).mode & 0o777]),
    );

  test('only its owner can read it, also when it was made with a looser mode', async () => {
    const folder = join(dirname(scratchFile()), 'data');
    const file = join(folder, 'pawl.db');
    const PRIVATE = { '.': 0o700, 'pawl.db': 0o600, 'pawl.db-wal': 0o600 };
    for (const loosen of [true, false]) {
      const { broker } = open(file);
      await broker.blobs.put(`r1.${loosen}`, bytes('A prompt.'));
      expect(modesIn(folder)).toEqual(PRIVATE);
      await broker.close();
      if (loosen) {
        chmodSync(folder, 0o755);
        chmodSync(file, 0o644);
      }
    }
  });

  test('a folder that holds other things keeps its mode', () => {
    const folder = dirname(scratchFile());
    writeFileSync(join(folder, 'notes.txt'), '');
    chmodSync(folder, 0o755);
    openFile(join(folder, 'pawl.db')).close();
    expect(modesIn(folder)).toMatchObject({ '.': 0o755, 'pawl.db': 0o600 });
  });

  test('it has a write-ahead log that is synced at each commit', () => {
    const db = openFile(scratchFile());
    expect(db.all('PRAGMA store.journal_mode')).toEqual([{ journal_mode: 'wal' }]);
    expect(db.all('PRAGMA store.synchronous')).toEqual([{ synchronous: 2 }]);
    db.close();
  });

  test('stores in memory are apart', async () => {
    const [one, other] = [open(':memory:').broker, open(':memory:').broker];
    await one.journal.commit('run.a', EMPTY_LOG, bytes('entry'), []);
    expect((await one.journal.follow(0, 5)).entries).toHaveLength(1);
    expect((await other.journal.follow(0, 5)).entries).toEqual([]);
  });

  test.each([
    [
      'is no database',
      'DATA_DIR_INVALID',
      (file: string) => writeFileSync(file, 'Some notes.\n'.repeat(100)),
    ],
    [
      "is another program's",
      'DATA_DIR_INVALID',
      (file: string) => void new Database(file).exec('CREATE TABLE t (x)'),
    ],
    [
      'is from a newer release',
      'DATA_DIR_TOO_NEW',
      (file: string) => {
        const db = openFile(file);
        db.exec('PRAGMA store.user_version = 1000');
        db.close();
      },
    ],
  ])('one that %s is refused, unchanged and unlocked', (_, code, make) => {
    const file = scratchFile();
    make(file);
    const before = readFileSync(file);
    expect(() => open(file)).toThrow(failure(code, file));
    expect(() => open(file)).toThrow(failure(code, file));
    expect(readFileSync(file).equals(before)).toBe(true);
  });

  test('a path that cannot be a database is a clear error', () => {
    const file = scratchFile();
    writeFileSync(file, '');
    for (const path of [dirname(file), join(file, 'pawl.db')]) {
      expect(() => open(path)).toThrow(failure('DATA_DIR_INVALID', path));
    }
  });

  test('closing finishes the writes under way, ends waiting, and makes the rest unavailable', async () => {
    const file = scratchFile();
    const { broker, index } = open(file);
    const { signal } = new AbortController();
    const pull = collect(broker.queues.source(QUEUE).pull(1, signal)).catch((error) => error);
    const watch = collect(broker.watchTimers(signal));
    const commit = broker.journal.commit('run.a', EMPTY_LOG, bytes('entry'), []);
    await broker.close();

    expect(await pull).toBeInstanceOf(Unavailable);
    expect(await watch).toEqual([]);
    await expect(broker.blobs.put('key', bytes(''))).rejects.toThrow(Unavailable);
    await expect(index.cursor()).rejects.toThrow(Unavailable);
    expect((await open(file).broker.journal.read('run.a', EMPTY_LOG)).head).toEqual(await commit);
  });
});

describe('ownership', () => {
  let outDir: string;
  beforeAll(async () => {
    outDir = mkdtempSync(join(tmpdir(), 'pawl-owner-'));
    const entry = { owner: join(import.meta.dirname, 'owner.fixture.ts') };
    await build({ config: false, entry, outDir, dts: false, logLevel: 'error' });
    symlinkSync(resolve(import.meta.dirname, '../../../../node_modules'), join(outDir, 'node_modules'));
    return () => rmSync(outDir, { recursive: true });
  });

  /** `said` is the delivery count that the other process saw, or its error. */
  async function startOwner(file: string) {
    const child = spawn(process.execPath, [join(outDir, 'owner.mjs'), file]);
    const closed = once(child, 'close');
    const kill = async () => {
      child.kill('SIGKILL');
      await closed;
    };
    onTestFinished(kill);
    const said = await Promise.race([once(child.stdout, 'data'), collect(child.stderr)]);
    return { said: said.join(''), kill };
  }

  test('a second open fails, here or in another process, until the first is closed', async () => {
    const file = scratchFile();
    await open(file).broker.close();
    const { broker } = open(file);
    expect(() => open(file)).toThrow(failure('DATA_DIR_IN_USE', file));
    expect((await startOwner(file)).said).toContain('DATA_DIR_IN_USE');

    await broker.journal.commit('run.a', EMPTY_LOG, bytes('entry'), []);
    await broker.close();
    expect((await startOwner(file)).said).toBe('1');
  });

  test('the lock ends with a killed process, and the job that it held shows a rising count', async () => {
    const file = scratchFile();
    for (const deliveries of ['1', '2', '3']) {
      const owner = await startOwner(file);
      expect(owner.said).toBe(deliveries);
      expect(() => open(file)).toThrow(failure('DATA_DIR_IN_USE', file));
      await owner.kill();
    }
    expect(await open(file).broker.queues.holds('tool.fatal', 'a')).toBe(true);
  });
});
