import { isEnding, PawlError, type RunSummary } from '@pawl/kernel';
import { pause, segment, type Connection } from './connection.ts';
import { requestErasure, type Erasure, type ErasureOptions } from './erasures.ts';
import { readEvents } from './event-stream.ts';
import type {
  ForkRequest,
  Journal,
  Page,
  Run,
  RunEvent,
  RunQuery,
  StartRequest,
  TextPiece,
  WaitOptions,
  WatchOptions,
} from './types.ts';

export interface Runs {
  /**
   * Resolves once the run is durably accepted. If its conversation's run in progress takes the message, that run is
   * given instead, so go on with the `id` of the result.
   */
  start(start: StartRequest): Promise<Run>;
  get(id: string): Promise<Run>;
  /** Resolves with the run once it has ended, however it ended. */
  wait(id: string, options?: WaitOptions): Promise<Run>;
  /** Newest first. */
  list(query?: RunQuery): Promise<Page<RunSummary>>;
  /** The run's whole history so far. */
  events(id: string): Promise<RunEvent[]>;
  /** Yields each event once and in order, first the past ones and then live, and ends with the run. */
  watch(id: string, options?: WatchOptions): AsyncIterable<RunEvent>;
  /** Yields the model's text as it is written, from now on, and ends with the run. Pieces can be missed. */
  text(id: string, options?: WaitOptions): AsyncIterable<TextPiece>;
  /** Cancels a run and its descendants. A run that has ended stays as it is. */
  cancel(id: string): Promise<Run>;
  /** Makes the incidents of a run and its descendants try again now. Throws `NO_INCIDENT` if there is none. */
  retry(id: string): Promise<Run>;
  /** Continues a run from one of its events, and resolves with the new run. The first is left as it is. */
  fork(id: string, fork: ForkRequest): Promise<Run>;
  journal(id: string): Promise<Journal>;
  /** Erases a run with its descendants, its forks and the later runs of its conversation, cancelling them if need be. */
  delete(id: string, options?: ErasureOptions): Promise<Erasure>;
}

/** Shorter than the minute after which many proxies drop a silent request. */
const WAIT_SECONDS = 30;

export class HttpRuns implements Runs {
  /** Runs that were accepted but not yet recorded. Until they are, the gateway does not know their ids. */
  private readonly queued = new Set<string>();

  constructor(private readonly connection: Connection) {}

  async start(start: StartRequest): Promise<Run> {
    const { run, recorded } = await this.post(withId(start), 0);
    if (!recorded) this.queued.add(run.id);
    return run;
  }

  /** A start and its wait, in one request when the run is short. */
  async run(start: StartRequest, { signal }: WaitOptions): Promise<Run> {
    const body = withId(start);
    for (;;) {
      // Only a recorded start is known not to conflict with another under its id.
      const { run, recorded } = await this.post(body, WAIT_SECONDS, signal);
      if (recorded) return run.endedAt === undefined ? this.wait(run.id, { signal }) : run;
    }
  }

  async get(id: string): Promise<Run> {
    return this.connection.json('GET', pathOf(id));
  }

  async wait(id: string, { signal }: WaitOptions = {}): Promise<Run> {
    const look = (again: boolean): Promise<Run> =>
      this.connection.json('GET', pathOf(id), { query: waiting(WAIT_SECONDS, again), signal });
    for (;;) {
      const run = await this.reach(id, look, signal);
      if (run.endedAt !== undefined) return run;
    }
  }

  list(query: RunQuery = {}): Promise<Page<RunSummary>> {
    return this.connection.json('GET', '/v1/runs', { query });
  }

  async events(id: string): Promise<RunEvent[]> {
    return (await this.connection.json<Page<RunEvent>>('GET', `${pathOf(id)}/events`)).items;
  }

  async *watch(id: string, { after = 0, signal }: WatchOptions = {}): AsyncGenerator<RunEvent> {
    const path = `${pathOf(id)}/events`;
    for (;;) {
      const body = await this.reach(
        id,
        () => this.connection.stream(path, { query: { after }, signal }),
        signal,
      );
      if (!body) return;
      for await (const event of readEvents<RunEvent>(body)) {
        signal?.throwIfAborted();
        yield event;
        if (isEnding(event)) return;
        after = event.seq;
      }
      await pause(signal);
    }
  }

  async *text(id: string, { signal }: WaitOptions = {}): AsyncGenerator<TextPiece> {
    for (;;) {
      const body = await this.reach(
        id,
        () => this.connection.stream(`${pathOf(id)}/text`, { signal }),
        signal,
      );
      if (!body) return;
      yield* readEvents<TextPiece>(body);
      await pause(signal);
    }
  }

  async cancel(id: string): Promise<Run> {
    return this.connection.json('POST', `${pathOf(id)}/cancel`);
  }

  async retry(id: string): Promise<Run> {
    return this.connection.json('POST', `${pathOf(id)}/retry`);
  }

  async fork(id: string, fork: ForkRequest): Promise<Run> {
    const body = withId(fork);
    return this.connection.persist(() => this.connection.json('POST', `${pathOf(id)}/fork`, { body }));
  }

  async journal(id: string): Promise<Journal> {
    return this.connection.json('GET', `${pathOf(id)}/journal`);
  }

  async delete(id: string, options?: ErasureOptions): Promise<Erasure> {
    return requestErasure(this.connection, 'DELETE', pathOf(id), options);
  }

  private async post(
    start: StartRequest,
    seconds: number,
    signal?: AbortSignal,
  ): Promise<{ run: Run; recorded: boolean }> {
    const { status, body } = await this.connection.persist(
      (again) =>
        this.connection.exchange('POST', '/v1/runs', { body: start, query: waiting(seconds, again), signal }),
      signal,
    );
    return { run: body as Run, recorded: status !== 202 };
  }

  /** Asks about a run until the gateway is there and, if this client queued the run, knows of it. */
  private async reach<T>(id: string, ask: (again: boolean) => Promise<T>, signal?: AbortSignal): Promise<T> {
    for (;;) {
      const queued = this.queued.has(id);
      try {
        const answer = await this.connection.persist(ask, signal);
        this.queued.delete(id);
        return answer;
      } catch (error) {
        if (!(queued && error instanceof PawlError && error.code === 'RUN_NOT_FOUND')) throw error;
        await pause(signal);
      }
    }
  }
}

function pathOf(id: string): string {
  return `/v1/runs/${segment(id)}`;
}

/** With its id chosen here, a start or a fork that is sent twice still makes one run. */
function withId<T extends { readonly id?: string }>(request: T): T {
  return { ...request, id: request.id ?? crypto.randomUUID() };
}

/** After an outage the first request does not wait, so that its answer ends the outage at once. */
function waiting(seconds: number, again: boolean): { wait?: number } {
  return again || seconds === 0 ? {} : { wait: seconds };
}
