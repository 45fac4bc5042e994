import { describe, expect, it } from 'vitest';
import { FoldCache, QUIET_LOGS, STAY_MS_AN_ENTRY } from './fold-cache.ts';

function filled(entries, options?) {
  let time = 0;
  const cache = new FoldCache({ now: () => time });
  const ids = Array.from({ length: 2 * QUIET_LOGS }, (_, n) => `run-${n}`);
  const log = { head: { position: entries, sequence: entries }, weight: 1 };
  for (const id of ids) cache.set(id, log, options);
  return function keptAfter(ms) {
    time += ms;
    cache.set(ids.at(-1), log);
    return ids.filter((id) => cache.get(id));
  };
}

describe('the cache of folded logs', () => {
  it('keeps every log that has moved lately', () => {
    expect(filled(2)(STAY_MS_AN_ENTRY)).toHaveLength(2 * QUIET_LOGS);
  });

  it('keeps only the latest of those that are quiet', () => {
    const kept = filled(2)(3 * STAY_MS_AN_ENTRY);
    expect([kept.length, kept[0]]).toEqual([QUIET_LOGS, `run-${QUIET_LOGS}`]);
  });

  it('keeps only the latest of those that have ended, however long or recent', () => {
    expect(filled(100, { hasEnded: true })(0)).toHaveLength(QUIET_LOGS);
  });

  it('keeps long logs for longer', () => {
    expect(filled(100)(3 * STAY_MS_AN_ENTRY)).toHaveLength(2 * QUIET_LOGS);
  });
});
