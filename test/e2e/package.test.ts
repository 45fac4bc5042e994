import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { folder, ROOT } from './cli/project.fixture.ts';
import { install } from './install.fixture.ts';
import { NOTE_SCRIPTS } from './loaded-scripts.fixture.ts';

const IMPORTED_PACKAGE = /(?:^import (?:.* from )?|import\()"(?!\.|node:)((?:@[^/]+\/)?[^/"]+)/gm;
const INSTALLED_PACKAGE = /\/node_modules\/((?:@[^/]+\/)?[^/]+)/g;

const distinctMatches = (text, pattern) =>
  [...new Set([...text.matchAll(pattern)].map(([, name]) => name))].sort();

async function builtCode() {
  const files = await readdir(join(ROOT, 'dist'), { recursive: true });
  const code = files.filter((file) => /^(cli|lib)\/[^/]+\.js$/.test(file));
  return (await Promise.all(code.map((file) => readFile(join(ROOT, 'dist', file), 'utf8')))).join('\n');
}

async function packagesLoadedBy(...args) {
  const { dir, pawl, start, write } = await folder();
  await pawl('init');
  await write({ 'note-scripts.cjs': NOTE_SCRIPTS });
  const ended = await start(args, { NODE_OPTIONS: '--require ./note-scripts.cjs' }).ended;
  expect(ended).toMatchObject({ code: 0 });
  return distinctMatches(await readFile(join(dir, 'scripts.json'), 'utf8'), INSTALLED_PACKAGE);
}

test('the built code holds no other package, and imports exactly those that the manifest declares', async () => {
  const code = await builtCode();
  const declared = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });

  expect(code.match(/^\/\/#region .*node_modules.*/gm)).toBeNull();
  expect(distinctMatches(code, IMPORTED_PACKAGE)).toEqual(declared.sort());
});

test('the lock file names no registry', async () => {
  expect(await readFile(join(ROOT, 'package-lock.json'), 'utf8')).not.toContain('"resolved"');
});

test('the demo and the four entries need no packages but the dependencies', async () => {
  const { dir, start, write } = await folder();
  await install(dir);
  await write({ 'app.mjs': "import 'pawl'; import 'pawl/nest'; import 'pawl/testing'; import 'pawl/dbos';" });

  expect(await start(['demo'], {}, 'node_modules/pawl/dist/cli/main.js').ended).toMatchObject({ code: 0 });
  expect(await start([], {}, 'app.mjs').ended).toMatchObject({ code: 0, stderr: '' });
});

test('--help loads only a few small packages', async () => {
  expect(await packagesLoadedBy('--help')).toEqual([
    'commander',
    'eventsource-parser',
    'lossless-json',
    'p-limit',
    'yocto-queue',
  ]);
});

test('validate loads no server, store or provider', async () => {
  const loaded = await packagesLoadedBy('validate');
  expect(loaded).toContain('yaml');
  expect(loaded.filter((name) => /nest|fastify|nats|redis|sql|undici|genai|moddle/.test(name))).toEqual([]);
});

test('validate of an agent loads nothing that only the other machines need', async () => {
  const loaded = await packagesLoadedBy('validate');
  expect(loaded).toContain('yaml');
  expect(loaded.filter((name) => /feel|lezer|bignumber|momoa/.test(name))).toEqual([]);
});

test('the demo, which sends no request, loads no HTTP client', async () => {
  const loaded = await packagesLoadedBy('demo');
  expect(loaded).toContain('fastify');
  expect(loaded).not.toContain('undici');
});
