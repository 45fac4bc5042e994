import {
  effectKey,
  parseEffectKey,
  type EffectAddress,
  type Outcome,
  type Run,
  type Start,
} from '@pawl/kernel';
import type { Dispatch } from '@pawl/ports';
import { encodeReducerJob, flowOf, type Flow, type ReducerJob, type Values } from '@pawl/protocol';

export interface Attempt extends EffectAddress {
  readonly attempt: number;
  /** The flow of its run, in which its result waits for a reducer. */
  readonly scheduling?: Flow;
}

/** Names an attempt's job, and the timer that it waits on. */
export function attemptKey({ runId, effectId, attempt }: Attempt): string {
  return `${effectKey(runId, effectId)}.${attempt}`;
}

export function parseAttemptKey(key: string): Attempt | undefined {
  const dot = key.lastIndexOf('.');
  const address = parseEffectKey(key.slice(0, dot));
  return address && { ...address, attempt: Number(key.slice(dot + 1)) };
}

export function settleKey(attempt: Attempt): string {
  return `${attemptKey(attempt)}.settle`;
}

/** The flow of a timer, a person's request and the like. They are few and quick, and must not wait behind a batch. */
const CONTROL_FLOW: Flow = { priority: 'high' };

type Queued = Dispatch & { kind: 'job' };

/** Makes the reducer's jobs. Each key says which other jobs mean the same, and so need not be queued too. */
export class Jobs {
  constructor(
    private readonly values: Values,
    private readonly tenantKey?: string,
  ) {}

  flowOf(run: Run | Start): Flow {
    return flowOf(run, this.tenantKey);
  }

  settle(of: Attempt, outcome: Outcome<unknown>): Promise<Queued> {
    const { runId, effectId, attempt, scheduling: flow } = of;
    return this.input(settleKey(of), { runId, flow, input: { type: 'settle', effectId, attempt, outcome } });
  }

  wake(of: Attempt): Promise<Queued> {
    const { runId, effectId, attempt } = of;
    return this.input(`${attemptKey(of)}.wake`, { runId, input: { type: 'wake', effectId, attempt } });
  }

  async input(key: string, job: ReducerJob): Promise<Queued> {
    const flow = job.input.type === 'start' ? this.flowOf(job.input.start) : (job.flow ?? CONTROL_FLOW);
    return {
      kind: 'job',
      queue: 'reducer.inputs',
      key,
      body: await encodeReducerJob(this.values, { ...job, flow }),
    };
  }
}
