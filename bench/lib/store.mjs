import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from './processes.mjs';

export const bytesIn = (dir) =>
  sum(
    readdirSync(dir, { recursive: true })
      .map((name) => statSync(join(dir, name), { throwIfNoEntry: false }))
      .map((stat) => (stat?.isFile() ? stat.size : 0)),
  );
