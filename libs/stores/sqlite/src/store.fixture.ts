import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { systemClock } from '@pawl/ports';
import { onTestFinished } from 'vitest';
import { openSqlite } from './index.ts';

/** A path in a folder that is removed after the test. */
export function scratchFile() {
  const folder = mkdtempSync(join(tmpdir(), 'pawl-sqlite-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, 'pawl.db');
}

/** A store that is closed after the test. */
export function open(file = scratchFile(), clock = systemClock) {
  const store = openSqlite({ file, clock });
  onTestFinished(() => store.broker.close());
  return store;
}
