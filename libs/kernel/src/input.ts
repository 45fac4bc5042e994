import type { Decision } from './effect.ts';
import type { Outcome } from './outcome.ts';
import type { Admission, Start } from './start.ts';

/** Something that happens to a run. Any input may arrive late, or more than once. */
export type Input = StartInput | SettleInput | WakeInput | CancelInput | TaskInput;

export interface StartInput {
  readonly type: 'start';
  readonly start: Start;
  readonly admission: Admission;
}

/** Reports how a call, a child or a watch ended. */
export interface SettleInput {
  readonly type: 'settle';
  readonly effectId: string;
  readonly attempt: number;
  readonly outcome: Outcome<unknown>;
}

/** Says that the time which an effect was waiting for has come. */
export interface WakeInput {
  readonly type: 'wake';
  readonly effectId: string;
  readonly attempt: number;
}

export interface CancelInput {
  readonly type: 'cancel';
  readonly by?: string;
  /** The run's parent no longer waits for it. */
  readonly abandoned?: boolean;
}

export type TaskInput =
  | { readonly type: 'claim' | 'release'; readonly effectId: string; readonly by: string }
  | ({ readonly type: 'decide'; readonly effectId: string } & Pick<Decision, 'verdict' | 'by' | 'comment'>);

/** An input with the time at which it is decided, in milliseconds since the epoch. */
export type Timed<I extends Input = Input> = I & { readonly at: number };
