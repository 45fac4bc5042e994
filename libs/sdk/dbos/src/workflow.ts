import type { OutboxRow } from '@pawl/postgres';

// DBOS replays this code on recovery, also for runs that an earlier release began. So what it does must follow
// from the outputs of its steps alone, and the order of the steps is a stored format.

/** What the workflow tells its `advance` step. */
export interface Progress {
  /** The position of the last entry whose outbox has been read. */
  readonly position: number;
  /** How many calls are under way. */
  readonly calls: number;
  /** The output of a call's step, to be recorded. */
  readonly result?: string;
}

/** The output of an `advance` step. DBOS stores it, so the names of its fields are a stored format too. */
export interface NextSteps {
  readonly position: number;
  /** The calls to make now. */
  readonly calls: readonly OutboxRow[];
  /** The run needs nothing else until its one call has ended. */
  readonly single: boolean;
  /** When its next timer is due. */
  readonly wakeAt?: number;
  /** How the run ended, if it has. */
  readonly status?: string;
}

/** The durable operations of one run's workflow. Each is recorded, and gives the same again on recovery. */
export interface Steps {
  /** Records a call's result, fires a timer that is due, and does the outbox's jobs that are not calls. */
  advance(progress: Progress): Promise<NextSteps>;
  /** Makes one model call or one tool call. Gives nothing if the run no longer wants it. */
  call(call: OutboxRow): Promise<string | undefined>;
  /** Makes a call while other steps go on. Once it is recorded, `wait` gives its key. */
  begin(call: OutboxRow): { readonly result: Promise<string | undefined> };
  /** Lasts until a call that was begun has ended, a commit has woken the workflow, or the time is `until`. */
  wait(until: number | undefined): Promise<{ readonly ended?: string }>;
}

/** The body of a run's workflow. It gives the status that the run ended with. */
export async function runWorkflow(steps: Steps): Promise<string> {
  const begun = new Map<string, ReturnType<Steps['begin']>>();
  let position = 0;
  let result: string | undefined;
  for (;;) {
    const next = await steps.advance({ position, calls: begun.size, result });
    position = next.position;
    if (next.status !== undefined) {
      // The run's end has aborted these calls. Their steps must still finish before the workflow does.
      for (const call of begun.values()) await call.result;
      return next.status;
    }

    const [first] = next.calls;
    if (first && next.single) {
      result = await steps.call(first);
      continue;
    }
    for (const call of next.calls) if (!begun.has(call.key)) begun.set(call.key, steps.begin(call));
    // Calls end in any order. It is the order of these messages that counts, and that is recorded.
    const { ended = '' } = await steps.wait(next.wakeAt);
    result = await begun.get(ended)?.result;
    begun.delete(ended);
  }
}
