import type { Errand } from './store/journal.ts';

// DBOS replays this code on recovery, also for runs that an earlier release began. So what it does must follow
// from the outputs of its steps alone, and the order of the steps is a stored format.

/** What the workflow tells its `advance` step. */
export interface Progress {
  /** The last entry whose errands were seen to. */
  readonly position: number;
  /** How many calls are under way. */
  readonly calls: number;
  /** The output of a call's step, to be recorded. */
  readonly result?: string;
}

/** The output of an `advance` step. */
export interface Agenda {
  readonly position: number;
  readonly calls: readonly Errand[];
  /** The run needs nothing else until its one call has ended. */
  readonly single: boolean;
  /** When its next timer is due. */
  readonly wakeAt?: number;
  /** How it ended. */
  readonly status?: string;
}

/** The durable operations of one run's workflow. Each is recorded, and gives the same again on recovery. */
export interface Steps {
  /** Decides on a result and a timer that is due, and does the errands that are no calls. */
  advance(progress: Progress): Promise<Agenda>;
  /** Makes one model call or one tool call. Gives nothing if the run no longer wants it. */
  call(call: Errand): Promise<string | undefined>;
  /** The same, beside other steps. Once it is recorded, `wait` gives its key. */
  begin(call: Errand): { readonly result: Promise<string | undefined> };
  /** Lasts until a call that was begun has ended, someone else has added to the journal, or that time. */
  wait(until: number | undefined): Promise<{ readonly ended?: string }>;
}

/** The body of a run's workflow. It gives the status that the run ended with. */
export async function carry(steps: Steps): Promise<string> {
  const begun = new Map<string, ReturnType<Steps['begin']>>();
  let position = 0;
  let result: string | undefined;
  for (;;) {
    const agenda = await steps.advance({ position, calls: begun.size, result });
    position = agenda.position;
    if (agenda.status !== undefined) {
      // The run's end has aborted them.
      for (const call of begun.values()) await call.result;
      return agenda.status;
    }

    const [first] = agenda.calls;
    if (first && agenda.single) {
      result = await steps.call(first);
      continue;
    }
    for (const call of agenda.calls) if (!begun.has(call.key)) begun.set(call.key, steps.begin(call));
    // Calls end in any order. It is the order of these messages that counts, and that is recorded.
    const { ended = '' } = await steps.wait(agenda.wakeAt);
    result = await begun.get(ended)?.result;
    begun.delete(ended);
  }
}
