import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { EMPTY_LOG } from '@pawl/ports';
import { startNatsCluster } from '@pawl/servers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { bytes, collect, job, QUEUE } from '../../../protocol/ports/src/contract.fixture.ts';
import { openJetStream } from './open.ts';

const LOG = 'run.order-1';
const log = { info() {}, warn() {}, error() {} };

/** A real leader lags for milliseconds and by chance, so this one only says that it does. */
async function makeLeaderLag(url) {
  const nats = await connect({ servers: url.split(',') });
  onTestFinished(() => nats.close());
  const streams = Object.getPrototypeOf((await jetstreamManager(nats)).streams);
  const { info } = streams;
  const lag = { stored: 0, answersLeft: 0 };
  const spy = vi.spyOn(streams, 'info').mockImplementation(async function (...args) {
    const answer = await info.apply(this, args);
    if (lag.answersLeft === 0) return answer;
    lag.answersLeft--;
    return { ...answer, state: { ...answer.state, last_seq: lag.stored } };
  });
  onTestFinished(() => spy.mockRestore());
  return lag;
}

/** A pull ends early on an entry that sets nothing going. */
async function takeFrom(source) {
  const signal = AbortSignal.timeout(20_000);
  while ((await collect(source.pull(1, signal))).length === 0) signal.throwIfAborted();
}

test("in a cluster, neither the relay nor a worker gets an entry that the journal's leader lacks", async () => {
  const cluster = await startNatsCluster();
  onTestFinished(() => cluster.stop());
  const { broker } = await openJetStream({ url: cluster.url, replicas: 3, leaseSeconds: 1, log });
  onTestFinished(() => broker.close());
  await broker.opened;
  await broker.relay.maintain();
  const first = await broker.journal.commit(LOG, EMPTY_LOG, bytes('1'), [job('a')]);
  const second = await broker.journal.commit(LOG, first, bytes('2'), [{ ...job('b'), direct: true }]);
  const lag = await makeLeaderLag(cluster.url);

  for (const [source, { sequence }] of [
    [broker.relay.source, first],
    [broker.relay.directSource(QUEUE), second],
  ]) {
    Object.assign(lag, { stored: sequence - 1, answersLeft: Infinity });
    await expect(takeFrom(source)).rejects.toThrow(`has yet to store message ${sequence}`);

    lag.answersLeft = 2;
    await takeFrom(source);
    expect(lag.answersLeft).toBe(0);
  }
});
