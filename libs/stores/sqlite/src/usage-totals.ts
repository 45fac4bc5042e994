import { USAGE_FIGURES, type UsageRange, type UsageTotal } from '@pawl/ports';
import type { Connection } from './connection.ts';

const ADD = `INSERT INTO usage (bucket, ${USAGE_FIGURES.join(', ')}) VALUES (?${', ?'.repeat(USAGE_FIGURES.length)})
  ON CONFLICT (bucket) DO UPDATE SET ${USAGE_FIGURES.map((name) => `${name} = ${name} + excluded.${name}`).join(', ')}`;

/** Adds a run's shares to the totals, or with the sign -1 takes them out. */
export function countUsage(db: Connection, shares: readonly UsageTotal[], sign: 1 | -1): void {
  for (const share of shares) {
    db.run(ADD, share.bucket, ...USAGE_FIGURES.map((name) => sign * share[name]));
    if (sign < 0) db.run('DELETE FROM usage WHERE bucket = ? AND runs = 0', share.bucket);
  }
}

export function readUsage(db: Connection, { after, before, limit }: UsageRange): UsageTotal[] {
  const sql = 'SELECT * FROM usage WHERE bucket > ? AND bucket < ? ORDER BY bucket LIMIT ?';
  return db.all<UsageTotal>(sql, after, before, limit);
}
