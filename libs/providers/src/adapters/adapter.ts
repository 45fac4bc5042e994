import type { Json, ModelTarget, ModelUsage, ToolCall } from '@pawl/kernel';
import type { Post } from '../exchange.ts';
import type { TakesType } from '../files/attach.ts';
import type { Dialect, Prompt } from '../prompt.ts';
import type { PlainTurn } from '../rebuild.ts';
import type { Streaming } from '../streams/stream.ts';

/** One wire format. It keeps no state between calls. */
export interface Adapter {
  readonly dialect: Dialect;
  readonly streaming: Streaming;
  /** `send` is given only files of these types. */
  readonly takesType: TakesType;
  /** Makes one request through `post`, and gives the response's body. */
  send(prompt: Prompt, post: Post): Promise<unknown>;
  /** Never throws, since a response that is discarded still counts. */
  readUsage(body: unknown): ModelUsage | undefined;
  /** Throws `CallFailure` when the stop reason, or the body's shape, rules the turn out. */
  readTurn(body: unknown, target: ModelTarget): Turn;
  /** The `raw` of a turn that has none. Where the format needs call ids, `send` assigns them. */
  rebuild(turn: PlainTurn, target: ModelTarget): Json;
}

export interface Turn {
  readonly text: string;
  readonly calls: readonly ToolCall[];
  readonly paused?: boolean;
  /** A stored format: what `send` needs to replay the turn, in every later release. */
  readonly raw: Json;
  readonly finishReason: string;
  readonly id: string | undefined;
  readonly model: string | undefined;
}
