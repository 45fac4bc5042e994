import { randomUUID } from 'node:crypto';
import { messageUri } from '@pawl/bpmn';
import { Unavailable } from '@pawl/broker';
import { PawlError, standingWatches, type Run, type SignalInput, type Start } from '@pawl/kernel';
import { parseMessage, parseSignal } from '@pawl/protocol';
import { signalRefusal } from '@pawl/workflow';
import pLimit from 'p-limit';
import type { Core } from '../core.ts';
import { watchKey } from '../listing.ts';
import { liveTree } from '../live-tree.ts';
import { ask } from '../receipts.ts';
import { currentIndex } from './current-index.ts';

export interface Sender {
  readonly name?: string;
  /** By default, they are in every group. */
  readonly groups?: readonly string[];
  /** By default, they may signal every run. */
  may?(start: Start): boolean;
}

const AT_ONCE = 64;

/** Sends signals to the runs that listen to their URIs. */
export class SignalsApi {
  constructor(
    private readonly core: Pick<Core, 'broker' | 'clock' | 'runs' | 'jobs' | 'index' | 'indexer'>,
  ) {}

  /** Gives the runs that have recorded it. No signal is kept for a run that begins to listen later. */
  async send(request: unknown, sender: Sender): Promise<{ runs: string[] }> {
    const { uri, value = null, id: signalId = randomUUID(), runId } = parseSignal(request);
    const input: SignalInput = {
      type: 'signal',
      uri,
      signalId,
      value,
      by: sender.name,
      groups: sender.groups,
    };
    const listening = (await this.candidates(uri, runId))
      .filter((run) => standingWatches(run).some((watch) => watch.uri === uri && watch.through === undefined))
      .filter(({ start }) => sender.may?.(start) ?? true);
    const refusals = listening.map((run) => signalRefusal(run, input));
    const runs = listening.filter((_, index) => !refusals[index]).map(({ start }) => start.id);
    if (runs.length === 0 && refusals[0]) throw PawlError.of(refusals[0]);

    const receipts = await pLimit(AT_ONCE).map(runs, (id) =>
      ask(this.core, (replyTo) => this.core.jobs.input(replyTo, { runId: id, replyTo, input })),
    );
    if (receipts.every(Boolean)) return { runs };
    throw new Unavailable('No reducer answered. The signal is queued, and takes effect when one does.');
  }

  /** A message goes to the processes that wait for its name and its key. */
  async sendMessage(request: unknown, sender: Sender): Promise<{ runs: string[] }> {
    const { name, correlationKey, variables = {}, ...rest } = parseMessage(request);
    return this.send({ uri: messageUri(name, correlationKey), value: variables, ...rest }, sender);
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
