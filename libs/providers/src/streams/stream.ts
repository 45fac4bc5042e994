import type { JsonObject } from '@pawl/kernel';

export interface Request {
  readonly path: string;
  readonly body: JsonObject;
}

/** One streamed response. Its events add up to the body that the provider sends when it does not stream. */
export interface Assembly {
  /** Gives what the event adds to the text that people may read. Throws `CallFailure` for an error. */
  add(event: JsonObject): string;
  /** Nothing, unless the turn has ended. `saidDone` is whether the stream had the line `[DONE]`. */
  body(saidDone: boolean): object | undefined;
}

/** How one wire format streams. */
export interface Streaming {
  /** Turns a request into the one that asks for a stream. */
  ask(request: Request): Request;
  assemble(): Assembly;
}
