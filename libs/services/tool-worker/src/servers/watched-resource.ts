import { setMaxListeners } from 'node:events';
import type { Reading, Subscription, ToolServer } from '@pawl/connectors';
import {
  effectKey,
  messageOf,
  nextReadingId,
  standingWatches,
  type EffectAddress,
  type Outcome,
  type Pending,
  type WatchEffect,
} from '@pawl/kernel';
import { Unavailable } from '@pawl/ports';
import { changedTopic, changes, type BaseCore } from '@pawl/runtime';
import pLimit from 'p-limit';
import { Alarm } from './alarm.ts';
import { Tally } from './tally.ts';

export type ResourceCore = Pick<BaseCore, 'store' | 'runs' | 'reducer' | 'clock' | 'log'>;
type Watch = Pending<WatchEffect>;

export const AT_ONCE = 64;

interface Watcher extends EffectAddress {
  readonly tally: Tally;
  /** Whether the resource must be read for it. */
  due: boolean;
}

/** One subscription, shared by all the runs that watch its URI. It ends with the last of them. */
export class WatchedResource {
  private readonly byKey = new Map<string, Watcher>();
  private readonly ending = new AbortController();
  private readonly subscription: Subscription;
  private readonly alarm: Alarm;
  private readonly answering: Promise<void>;

  constructor(
    private readonly core: ResourceCore,
    private readonly server: ToolServer,
    private readonly uri: string,
    private readonly onEnd: () => void,
  ) {
    setMaxListeners(Infinity, this.ending.signal);
    this.alarm = new Alarm(core.clock);
    this.answering = this.alarm.answer(this.ending.signal, () => this.catchUp());
    this.subscription = server.subscribe(uri, (hint) => {
      for (const watcher of this.watchers) {
        watcher.due = true;
        if (hint === 'updated') watcher.tally.notified(core.clock.now());
      }
      this.alarm.ring();
    });
  }

  get watchers(): Iterable<Watcher> {
    return this.byKey.values();
  }

  /** An update that comes before the run has recorded this version is kept until it has. */
  async begin(runId: string, { id }: Watch, signal: AbortSignal): Promise<Outcome> {
    this.add({ runId, effectId: id, tally: new Tally(1), due: false });
    const reading = await this.subscription.read(signal);
    return reading.ok ? { ok: true, value: reading.value.version } : reading;
  }

  /** Takes up a watch that began elsewhere, or before a restart. The resource may have changed since. */
  adopt(runId: string, { id, readings = 1 }: Watch): void {
    if (this.add({ runId, effectId: id, tally: new Tally(readings), due: true })) this.alarm.ring();
  }

  drop({ runId, effectId }: EffectAddress): void {
    if (this.byKey.delete(effectKey(runId, effectId)) && this.byKey.size === 0) void this.end();
  }

  end(): Promise<void> {
    if (!this.ending.signal.aborted) {
      this.ending.abort();
      this.subscription.end();
      this.onEnd();
    }
    return this.answering;
  }

  private add(watcher: Watcher): boolean {
    const key = effectKey(watcher.runId, watcher.effectId);
    if (this.byKey.has(key)) return false;
    this.byKey.set(key, watcher);
    return true;
  }

  /** Whether it dealt with all that was due. Runs are loaded before the read, so no version replaces a newer one. */
  private async catchUp(): Promise<boolean> {
    const limit = pLimit(AT_ONCE);
    const owed = new Set([...this.watchers].filter(({ due }) => due));
    for (const watcher of owed) watcher.due = false;
    try {
      const loaded = await limit.map(owed, async (watcher) => ({ watcher, watch: await this.load(watcher) }));
      for (const { watcher, watch } of loaded) if (!watch) owed.delete(watcher);
      const begun = loaded.flatMap(({ watcher, watch }) => {
        if (watch?.version === undefined) return [];
        watcher.tally.merge();
        return { watcher, watch, notified: watcher.tally.unreported > 0 };
      });
      if (begun.length > 0) {
        const read = await this.subscription.read(this.ending.signal);
        await limit.map(begun, async (each) => {
          if (await this.report(each, read)) owed.delete(each.watcher);
        });
      }
    } catch (error) {
      if (!(error instanceof Unavailable) && !this.ending.signal.aborted) {
        const fields = { server: this.server.namespace, error: messageOf(error) };
        this.core.log.warn(fields, "Cannot report a resource's update.");
      }
    }
    for (const watcher of owed) watcher.due = true;
    return owed.size === 0;
  }

  /** Whether the watch is now current. Unchanged content is an update too if the server says so. */
  private async report(
    { watcher, watch, notified }: { watcher: Watcher; watch: Watch; notified: boolean },
    read: Outcome<Reading>,
  ): Promise<boolean> {
    const { reducer } = this.core;
    const { runId, effectId } = watcher;
    const { attempt, readings, uri, through } = watch;
    if (!read.ok) {
      if (!read.retry) await reducer.report({ runId, effectId, attempt }, read);
      return !read.retry;
    }
    if (read.value.version === watch.version && !notified) return true;

    const signalId = nextReadingId(watch);
    const input = { type: 'signal', uri, through, signalId, ...read.value } as const;
    await reducer.send(`${runId}.${signalId}.reading`, { runId, input });
    for await (const _ of changes(this.core, changedTopic(runId), this.ending.signal)) {
      const now = await this.load(watcher);
      // Another worker may have come first, with an older version.
      if (now?.readings !== readings) return !now || now.version === input.version;
    }
    return false;
  }

  /** A watch that has ended is dropped. */
  private async load(watcher: Watcher): Promise<Watch | undefined> {
    const run = await this.core.runs.load(watcher.runId);
    const watch =
      run && standingWatches(run).find(({ id, uri }) => id === watcher.effectId && uri === this.uri);
    if (watch) watcher.tally.recorded(watch.readings ?? 0, this.core.clock.now());
    else this.drop(watcher);
    return watch;
  }
}
