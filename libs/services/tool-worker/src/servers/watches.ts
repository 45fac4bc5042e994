import type { ToolServer } from '@pawl/connectors';
import { messageOf, standingWatches, type Outcome, type Pending, type WatchEffect } from '@pawl/kernel';
import { every, Unavailable } from '@pawl/ports';
import { currentIndex, watchKey, type BaseCore } from '@pawl/runtime';
import pLimit from 'p-limit';
import { Alarm } from './alarm.ts';
import { AT_ONCE, WatchedResource, type ResourceCore } from './watched-resource.ts';

export type WatchesCore = ResourceCore & Pick<BaseCore, 'index' | 'indexer' | 'settings'>;

/**
 * The watches that go through one server, as one worker serves them. The journal has them all, so a worker
 * learns of each from its first job or from the index, and any number of workers may serve the same one.
 */
export class Watches {
  private readonly resources = new Map<string, WatchedResource>();

  constructor(
    private readonly core: WatchesCore,
    private readonly server: ToolServer,
  ) {}

  /** Subscribes, and gives the version that the resource starts from. */
  begin(runId: string, watch: Pending<WatchEffect>, signal: AbortSignal): Promise<Outcome> {
    return this.resource(watch.uri).begin(runId, watch, signal);
  }

  /** Once in each lease, takes up the watches that this worker lacks and drops those that have ended. */
  async keep(signal: AbortSignal): Promise<void> {
    const { clock, settings, log } = this.core;
    const alarm = new Alarm(clock);
    const stopRinging = every(clock, settings.leaseSeconds * 1000, () => alarm.ring());
    alarm.ring();
    await alarm.answer(signal, async () => {
      try {
        await this.sweep(signal);
        return true;
      } catch (error) {
        if (!(error instanceof Unavailable) && !signal.aborted)
          log.warn({ server: this.server.namespace, error: messageOf(error) }, 'Cannot find the watches.');
        return false;
      }
    });
    stopRinging();
    await Promise.all([...this.resources.values()].map((resource) => resource.end()));
  }

  private async sweep(signal: AbortSignal): Promise<void> {
    const { namespace } = this.server;
    // Only a watch that was known before its run is loaded can be found to have ended.
    const known = new Map<string, [WatchedResource, string][]>();
    for (const resource of this.resources.values()) {
      for (const { runId, effectId } of resource.watchers)
        known.set(runId, [...(known.get(runId) ?? []), [resource, effectId]]);
    }
    const listed = await (await currentIndex(this.core)).watchers(watchKey({ through: namespace }));

    await pLimit(AT_ONCE).map(new Set([...listed, ...known.keys()]), async (runId) => {
      signal.throwIfAborted();
      const run = await this.core.runs.load(runId);
      signal.throwIfAborted();
      const watches = (run ? standingWatches(run) : []).filter(({ through }) => through === namespace);
      for (const watch of watches)
        if (watch.version !== undefined) this.resource(watch.uri).adopt(runId, watch);
      for (const [resource, effectId] of known.get(runId) ?? []) {
        if (!watches.some(({ id }) => id === effectId)) resource.drop({ runId, effectId });
      }
    });
  }

  private resource(uri: string): WatchedResource {
    const resource =
      this.resources.get(uri) ??
      new WatchedResource(this.core, this.server, uri, () => this.resources.delete(uri));
    this.resources.set(uri, resource);
    return resource;
  }
}
