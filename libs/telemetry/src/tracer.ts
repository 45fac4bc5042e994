import type {
  Call,
  Event,
  Input,
  ModelRequest,
  Outcome,
  Pending,
  Run,
  Trace,
  TraceContext,
} from '@pawl/kernel';

/** An entry that this process has just appended. */
export interface Step {
  readonly input: Input;
  readonly events: readonly Event[];
  readonly at: number;
  readonly before: Run | undefined;
  readonly run: Run;
}

/** One attempt at a call. */
export interface Attempt {
  readonly run: Run;
  readonly call: Pending<Call>;
  /** What a model is asked. */
  request(): ModelRequest;
}

export interface HttpRequest {
  readonly method: string;
  readonly route: string;
  readonly parent: TraceContext | undefined;
}

/** Makes a call, and passes its place in the trace on to whatever it reaches. */
export type Execute = (trace: TraceContext | undefined) => Promise<Outcome<unknown>>;

/** What a process exports to OpenTelemetry. One that exports nothing has none, and pays nothing. */
export interface Tracer {
  /** Chooses the span of a run that is about to begin, and whether it is sampled. */
  place(parent: TraceContext | undefined): Trace | undefined;
  stepped(step: Step): void;
  call(attempt: Attempt, execute: Execute): Promise<Outcome<unknown>>;
  /** A timer of the run was due at one time, and its input was queued at another. */
  fired(run: Run, timer: { effectId: string; dueAt: number; at: number }): void;
  serve(request: HttpRequest): { readonly trace: TraceContext | undefined; end(status: number): void };
  /** Exports what it still holds. It gives up after a few seconds, and never rejects. */
  close(): Promise<void>;
}
