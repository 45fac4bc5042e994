import { setMaxListeners } from 'node:events';
import { messageOf } from '@pawl/kernel';
import { backoffMs, repeatUntilAborted, retry, Unavailable } from '@pawl/ports';
import {
  changes,
  currentIndex,
  ErasureLog,
  ERASURES_LOG,
  ERASURES_TOPIC,
  runKey,
  type Core,
  type CoreOf,
  type Erasure,
  type RunToErase,
} from '@pawl/runtime';
import pLimit from 'p-limit';
import { retire } from '../retention/retire.ts';
import { sideBySide } from '../retention/side-by-side.ts';
import { Trees } from '../retention/trees.ts';
import { forksOf } from './forks.ts';
import { dropDeadLetters, recallWebhookEvents } from './messages.ts';
import { assertNoRequestFor } from './requests.ts';
import { shortenConversation } from './shorten-conversation.ts';
import { TreeStopper } from './tree-stopper.ts';

const ERASURES_AT_ONCE = 16;
const RETRY_MS = 1000;
const OVERWRITE = { overwrite: true };

/**
 * Carries out the accepted erasures. It keeps no progress but the runs that each has been found to cover, and stores
 * those before it deletes what leads to them. So replicas may work at once, and each finishes what another left.
 */
export class Eraser {
  private readonly erasures: ErasureLog;
  private readonly trees: Trees;
  private readonly stopper: TreeStopper;
  private readonly underWay = new Map<string, Promise<void>>();
  private readonly limit = pLimit(ERASURES_AT_ONCE);

  constructor(
    private readonly core: CoreOf<typeof Trees> & Pick<Core, 'store' | 'runs' | 'index' | 'indexer' | 'log'>,
  ) {
    this.erasures = new ErasureLog(core);
    this.trees = new Trees(core);
    this.stopper = new TreeStopper(core, this.trees);
  }

  /** Runs until the signal aborts. */
  async run(signal: AbortSignal): Promise<void> {
    // Each erasure, and each of its runs, may be pausing on it.
    setMaxListeners(0, signal);
    const onFailure = { failure: 'The erasures cannot be read.', retryMs: RETRY_MS };
    await repeatUntilAborted(this.core, signal, onFailure, async () => {
      for await (const _ of changes(this.core, ERASURES_TOPIC, signal)) await this.beginPending(signal);
    });
    await Promise.all(this.underWay.values());
  }

  /** Works until the erasure is finished. If it throws, another call carries on. */
  async carryOut(id: string, signal: AbortSignal): Promise<void> {
    const erased = new Set<string>();
    for (let erasure; (erasure = await this.erasures.get(id));) {
      signal.throwIfAborted();
      const runs = erasure.runs.filter((run) => !erased.has(runKey(run)));
      const continuing = await this.stopAndDetach(runs, erasure.by, signal);
      if (continuing.length > 0) {
        await this.erasures.extend(id, continuing);
        continue;
      }
      await sideBySide(runs, (run) => this.remove(run, erasure.by, signal));
      await assertNoRequestFor(this.core, runs);
      for (const run of runs) erased.add(runKey(run));
      // Forks are looked for last, when no more can be made.
      await this.erasures.extend(id, await forksOf(this.core, runs));
      await this.finish(erasure, signal);
    }
  }

  private async beginPending(signal: AbortSignal): Promise<void> {
    const { pending, head } = await this.erasures.current();
    for (const id of pending.keys()) {
      if (this.underWay.has(id)) continue;
      this.underWay.set(
        id,
        this.keepTrying(id, signal).finally(() => this.underWay.delete(id)),
      );
    }
    const { journal } = this.core.broker;
    if (pending.size > 0 || head.position === 0 || (await journal.hasHandedOn?.(head.sequence)) === false)
      return;
    // Finished erasures leave no record, so the log stays short.
    await retire(this.core, ERASURES_LOG, head);
    await journal.erase(ERASURES_LOG, signal);
  }

  /** An erasure that keeps failing holds no other up. */
  private async keepTrying(id: string, signal: AbortSignal): Promise<void> {
    let failures = 0;
    const pauseAfter = (error: unknown): number => {
      if (error instanceof Unavailable) return backoffMs(1);
      this.core.log.error({ erasure: id, error: messageOf(error) }, 'An erasure is held up.');
      return backoffMs(++failures);
    };
    // It rejects only once the process is stopping.
    await retry(this.core.clock, signal, () => this.limit(() => this.carryOut(id, signal)), pauseAfter).catch(
      () => undefined,
    );
  }

  /** Ends the runs and takes them out of their conversations. Gives the others that must go too before it can. */
  private async stopAndDetach(
    runs: readonly RunToErase[],
    by: string,
    signal: AbortSignal,
  ): Promise<RunToErase[]> {
    const conversations = new Set<string>();
    const members: RunToErase[] = [];
    // The newest go first, so that a cancel seldom gives a turn to a run that is to be erased too.
    await sideBySide(
      runs.toSorted((a, b) => b.createdAt - a.createdAt),
      async (run) => {
        const conversationId = (await this.stopper.cancel(run, by, signal))?.root.outline.start
          ?.conversationId;
        if (conversationId === undefined) return;
        conversations.add(conversationId);
        members.push(run);
      },
    );
    await sideBySide(members, async (run) => {
      await this.stopper.stop(run, by, signal);
    });

    await assertNoRequestFor(this.core, runs);

    const createdAts = new Map(members.map(({ id, createdAt }) => [id, createdAt]));
    const continuing: RunToErase[][] = [];
    await sideBySide(conversations, async (id) => {
      continuing.push(await shortenConversation(this.core, this.trees, id, createdAts, signal));
    });
    return continuing.flat();
  }

  private async remove(run: RunToErase, by: string, signal: AbortSignal): Promise<void> {
    for (let tree; (tree = await this.stopper.stop(run, by, signal));)
      if (await this.trees.removeTree(tree, signal, OVERWRITE)) return;
    // Whoever retired it may have died since.
    await this.core.broker.journal.erase(`run.${run.id}`, signal, OVERWRITE);
  }

  private async finish(erasure: Erasure, signal: AbortSignal): Promise<void> {
    await recallWebhookEvents(this.core, erasure, signal);
    await dropDeadLetters(this.core, erasure, signal);
    await currentIndex(this.core);
    await this.core.broker.journal.scrub?.(signal);
    await this.erasures.finish(erasure);
  }
}
