import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

const { paths } = JSON.parse(
  readFileSync(resolve(import.meta.dirname, 'tsconfig.base.json'), 'utf8'),
).compilerOptions;
const alias = Object.fromEntries(
  Object.entries(paths).map(([name, [file]]) => [name, resolve(import.meta.dirname, file)]),
);

export default defineConfig({
  resolve: { alias },
  test: {
    include: ['{apps,libs}/*/src/**/*.test.ts', 'e2e/**/*.test.ts'],
    globalSetup: ['libs/servers/src/global-setup.ts', 'e2e/build.fixture.ts'],
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000, interval: 20 } },
  },
});
