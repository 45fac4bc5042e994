import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export const callContext = (overrides = {}) => ({
  context: {},
  runId: 'r1',
  idempotencyKey: 'r1/1/0',
  signal: new AbortController().signal,
  ...overrides,
});

/** A failure that is not retried. */
export const coded = (code, message) => ({ ok: false, error: { code, message } });

/** A folder with these files, removed after the test. */
export function folderOf(files) {
  const dir = mkdtempSync(join(tmpdir(), 'pawl connectors '));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  return dir;
}
