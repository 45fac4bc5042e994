import { LIMITS, own, type Fault } from '@pawl/kernel';
import { repeatUntilAborted, sleep } from '@pawl/ports';
import { attemptCarriedBy, type CallJob } from '@pawl/protocol';
import { attemptKey, type Core } from '@pawl/runtime';

const CHECK_EVERY_MS = 2000;

/** By the time `at`, every job of a queue up to `sequence` had been taken. */
interface Checkpoint {
  readonly sequence: number;
  readonly at: number;
}

/**
 * Fails the attempts that external workers have had for too long. The broker tells which jobs were taken, so this asks
 * nothing of a worker, and a job that nobody has taken waits for ever. Each reducer times a job from when it first saw
 * it taken: a restart can make a timeout late, and never early.
 */
export class ExternalTimeouts {
  /** By namespace, oldest first. */
  private checkpoints = new Map<string, Checkpoint[]>();

  constructor(private readonly core: Pick<Core, 'broker' | 'registry' | 'reducer' | 'clock' | 'log'>) {}

  /** Runs until the signal aborts. */
  async keepChecking(signal: AbortSignal): Promise<void> {
    if (!this.core.broker.queues.takenThrough) return;
    const onFailure = { failure: 'Cannot check on the calls of external workers.', retryMs: 0 };
    await repeatUntilAborted(this.core, signal, onFailure, async () => {
      await sleep(this.core.clock, CHECK_EVERY_MS, signal);
      if (!signal.aborted) await this.check();
    });
  }

  async check(): Promise<void> {
    const timeouts = await this.core.registry.externalTimeouts();
    this.checkpoints = new Map([...this.checkpoints].filter(([namespace]) => timeouts.has(namespace)));
    for (const [namespace, byTool] of timeouts) await this.checkNamespace(namespace, byTool);
  }

  /** Jobs are taken in order, so it reads no further than the first that cannot be overdue. */
  private async checkNamespace(namespace: string, byTool: Readonly<Record<string, number>>): Promise<void> {
    const { broker, clock } = this.core;
    const checkpoints = await this.addCheckpoint(namespace);
    const shortest = Math.min(LIMITS.toolAttemptSeconds, ...Object.values(byTool));
    let oldestInUse = Infinity;
    let next = 0;
    for await (const { body, sequence = Infinity } of broker.queues.find(`tool.${namespace}`, '*.*.*')) {
      while ((checkpoints[next]?.sequence ?? Infinity) < sequence) next++;
      const taken = checkpoints[next];
      if (!taken) break;
      oldestInUse = Math.min(oldestInUse, taken.sequence);
      const elapsed = (clock.now() - taken.at) / 1000;
      if (elapsed < shortest) break;

      const call = attemptCarriedBy(body);
      if (!call) continue;
      const seconds = own(byTool, call.tool) ?? LIMITS.toolAttemptSeconds;
      if (elapsed >= seconds) await this.fail(call, timedOut(call.tool, seconds));
    }
    this.checkpoints.set(
      namespace,
      checkpoints.filter(({ sequence }) => sequence >= oldestInUse),
    );
  }

  private async addCheckpoint(namespace: string): Promise<Checkpoint[]> {
    const { broker, clock } = this.core;
    const sequence = (await broker.queues.takenThrough?.(`tool.${namespace}`)) ?? 0;
    const earlier = this.checkpoints.get(namespace) ?? [];
    const last = earlier.at(-1)?.sequence ?? 0;
    if (sequence === last) return earlier;
    // A queue or a consumer that was lost and made again counts from the beginning.
    return [...(sequence > last ? earlier : []), { sequence, at: clock.now() }];
  }

  /**
   * The failure has a key of its own, or a worker would take it for its own result and drop that. No abort is sent:
   * it names no attempt, so a late one would stop the next.
   */
  private async fail(call: CallJob, outcome: Fault): Promise<void> {
    const { reducer } = this.core;
    const { runId, effectId, attempt } = call;
    if (await reducer.hasQueuedResult(call)) return;
    await reducer.send(`${attemptKey(call)}.timeout`, {
      runId,
      input: { type: 'settle', effectId, attempt, outcome },
    });
  }
}

/** The call may have taken effect, so the kernel asks a person about one that must not repeat. */
function timedOut(tool: string, seconds: number): Fault {
  const message = `${tool} did not end within ${seconds} s. If it needs longer, raise its timeoutSeconds.`;
  return { ok: false, error: { code: 'TOOL_TIMEOUT', message }, retry: 'transient' };
}
