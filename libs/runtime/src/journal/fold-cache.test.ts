import { describe, expect, it } from 'vitest';
import { FoldCache, IN_USE_MS, QUIET_LOGS, STAY_MS_AN_ENTRY } from './fold-cache.ts';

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

describe('a cache that is full by weight', () => {
  const logOf = (weight) => ({ head: { position: 1, sequence: 1 }, weight });

  it('still serves most of the logs that take turns, when a few too many are in use', () => {
    const cache = new FoldCache({ now: () => 0 }, 1000);
    let misses = 0;
    for (let turn = 0; turn < 120; turn++) {
      if (!cache.get(`run-${turn % 12}`) && turn >= 12) misses++;
      cache.set(`run-${turn % 12}`, logOf(100));
    }
    expect(misses).toBe(2 * 9);
  });

  it('drops quiet logs to make room for one that is in use', () => {
    let time = 0;
    const cache = new FoldCache({ now: () => time }, 1000);
    for (let n = 0; n < 10; n++) cache.set(`quiet-${n}`, logOf(100));
    time += IN_USE_MS + 1;
    cache.set('busy', logOf(120));
    expect(['quiet-0', 'quiet-1', 'quiet-2', 'busy'].filter((id) => cache.get(id))).toEqual([
      'quiet-2',
      'busy',
    ]);
  });
});
