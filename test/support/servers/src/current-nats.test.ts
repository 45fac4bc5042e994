import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { currentNats } from './current-nats.ts';
import { mirrorIn } from './debian.ts';

let cache;
beforeEach(() => {
  cache = mkdtempSync(join(tmpdir(), 'pawl-cache-'));
  // Without apt, nothing can be fetched.
  vi.stubEnv('PATH', cache);
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(cache, { recursive: true });
});

function server(name, version) {
  const path = join(cache, name);
  writeFileSync(path, `#!/bin/sh\necho nats-server: v${version}\n`, { mode: 0o755 });
  return path;
}

test.each(['2.15.0', '2.100.1', '3.0.0'])('an installed %s is used as it is', async (version) => {
  const path = server('installed', version);
  vi.stubEnv('PAWL_TEST_NATS_SERVER', path);
  expect(await currentNats(cache)).toBe(path);
});

test('the cached server stands in for an old one', async () => {
  vi.stubEnv('PAWL_TEST_NATS_SERVER', server('installed', '2.9.10'));
  const cached = server('nats-server', '2.15.1');
  expect(await currentNats(cache)).toBe(cached);
});

test('where none can be fetched, the error names the override and nothing is left behind', async () => {
  vi.stubEnv('PAWL_TEST_NATS_SERVER', server('installed', '2.9.10'));
  await expect(currentNats(cache)).rejects.toThrow(/2\.15 or later.*PAWL_TEST_NATS_SERVER.*apt-get ENOENT/s);
  expect(readdirSync(cache)).toEqual(['installed']);
});

test("the mirror is that of Debian's main archive", () => {
  const listed = (...uris) => uris.map((uri) => `'${uri}/binary-amd64/Packages.xz' file 0`).join('\n');
  const others = [
    'https://vendor.example/linux/debian/dists/bookworm/stable',
    'http://mirror.example/debian-security/dists/bookworm-security/main',
  ];
  expect(mirrorIn(listed(...others, 'http://mirror.example/debian/dists/bookworm/main'))).toBe(
    'http://mirror.example/debian',
  );
  expect(() => mirrorIn(listed(...others))).toThrow('no Debian mirror');
});
