import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EMPTY_LOG } from '@pawl/ports';
import { expect, onTestFinished, test } from 'vitest';
import { bytes, runRelay, waitingForRelay } from '../../../protocol/ports/src/contract.fixture.ts';
import { open, server } from './broker.fixture.ts';

const NEVER = new AbortController().signal;

test('entries are overwritten also when a second tombstone has followed theirs', async () => {
  const nats = await server();
  const broker = await open(nats.url);
  onTestFinished(await runRelay(broker));
  const { journal } = waitingForRelay(broker);
  const blocks = join(nats.dir, 'jetstream/$G/streams/PAWL_JOURNAL/msgs');
  const stored = () =>
    readdirSync(blocks)
      .map((name) => readFileSync(join(blocks, name), 'latin1'))
      .join();
  await journal.commit('run.other', EMPTY_LOG, bytes('a kept text'), []);
  await journal.commit('run.r1', EMPTY_LOG, bytes('a secret text'), []);
  for (const tombstone of ['first', 'second'])
    await journal.retire('run.r1', (await journal.read('run.r1', EMPTY_LOG)).head, bytes(tombstone));
  expect(stored()).toContain('a secret text');

  await journal.erase('run.r1', NEVER, { overwrite: true });
  expect(stored().match(/a \w+ text/g)).toEqual(['a kept text']);
});
