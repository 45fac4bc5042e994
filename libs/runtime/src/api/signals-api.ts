import { randomUUID } from 'node:crypto';
import { messageUri } from '@pawl/bpmn';
import { PawlError, standingWatches, type Run, type SignalInput, type Start } from '@pawl/kernel';
import { Unavailable } from '@pawl/ports';
import { parseMessage, parseSignal } from '@pawl/protocol';
import pLimit from 'p-limit';
import type { BaseCore } from '../base-core.ts';
import { watchKey } from '../runs/listing.ts';
import { liveTree } from '../runs/live-tree.ts';
import { MACHINES } from '../runs/machines.ts';
import { runNotFound } from '../runs/runs.ts';
import { currentIndex } from './current-index.ts';

export interface Sender {
  readonly name?: string;
  /** By default, they are in every group. */
  readonly groups?: readonly string[];
  /** By default, they may signal every run. */
  may?(start: Start): boolean;
}

const AT_ONCE = 64;
const NOT_THERE = ['NOT_LISTENING', 'RUN_ENDED', 'RUN_NOT_FOUND'];

/** Sends signals to the runs that listen to their URIs. */
export class SignalsApi {
  constructor(
    private readonly core: Pick<BaseCore, 'store' | 'clock' | 'runs' | 'reducer' | 'index' | 'indexer'>,
  ) {}

  /**
   * Gives the runs that have recorded it, and throws the refusal of any that could not.
   * With a `runId` it gives at least one run.
   */
  async send(request: unknown, sender: Sender): Promise<{ runs: string[] }> {
    const { uri, value = null, id: signalId = randomUUID(), runId } = parseSignal(request);
    const { name: by, groups } = sender;
    const input: SignalInput = { type: 'signal', uri, signalId, value, by, groups };
    const reachable = (await this.candidates(uri, runId)).filter(
      ({ start, context }) => sender.may?.({ ...start, context }) ?? true,
    );
    const listening = reachable
      .filter((run) => standingWatches(run).some((watch) => watch.uri === uri && watch.through === undefined))
      .map(({ start }) => start.id);

    const heard = await pLimit(AT_ONCE).map(listening, (id) => this.offer(id, input));
    const runs = listening.filter((_, index) => heard[index] === true);
    // A run that asks other people is no reason to fail a signal that some run took.
    const refusal = heard
      .filter((answer) => answer instanceof PawlError)
      .find(({ code }) => code !== 'FORBIDDEN' || runs.length === 0);
    if (refusal) throw refusal;
    if (runs.length > 0 || runId === undefined) return { runs };

    if (reachable.length === 0) throw runNotFound(runId);
    const keeper = reachable.find(({ start, state }) => MACHINES[start.type].mayListenTo?.(state, uri));
    const keeperId = keeper?.start.id ?? runId;
    await this.deliver(keeperId, { ...input, keep: true });
    return { runs: [keeperId] };
  }

  /** A message goes to the processes that wait for its name and its key. */
  async sendMessage(request: unknown, sender: Sender): Promise<{ runs: string[] }> {
    const { name, correlationKey, variables = {}, ...rest } = parseMessage(request);
    return this.send({ uri: messageUri(name, correlationKey), value: variables, ...rest }, sender);
  }

  /** False if the run has stopped listening since it was looked at. A refusal is returned, so that others still hear. */
  private async offer(runId: string, input: SignalInput): Promise<boolean | PawlError> {
    try {
      await this.deliver(runId, input);
      return true;
    } catch (error) {
      if (!(error instanceof PawlError)) throw error;
      return NOT_THERE.includes(error.code) ? false : error;
    }
  }

  private async deliver(runId: string, input: SignalInput): Promise<void> {
    if (await this.core.reducer.ask(runId, input)) return;
    throw new Unavailable(
      'No reducer answered. The signal is queued, and may take effect when one does. Send it again with the same id to be sure.',
    );
  }

  /** The index has caught up with the journal, so a run that was seen to listen is found. */
  private async candidates(uri: string, runId: string | undefined): Promise<Run[]> {
    if (runId !== undefined) return liveTree(this.core.runs, runId);
    const ids = await (await currentIndex(this.core)).watchers(watchKey({ uri }));
    return (await pLimit(AT_ONCE).map(ids, (id) => this.core.runs.load(id))).filter(
      (run) => run !== undefined,
    );
  }
}
