import type { Admission, Admitted } from './admission.ts';
import type { CallRecord } from './call-record.ts';
import type { Prompt } from './content.ts';
import type { Decision, Pause } from './effect.ts';
import type { Ending, Forwarding, Interruption, Stall } from './event.ts';
import type { Json, JsonObject } from './json.ts';
import type { Message } from './model.ts';
import type { Outcome } from './outcome.ts';
import type { Start } from './start.ts';
import type { Usage } from './usage.ts';
import type { WhenBusy } from './when-busy.ts';

/** Something that happens to a run. Any input may arrive late, or more than once. */
export type Input =
  | StartInput
  | ForkInput
  | SettleInput
  | SignalInput
  | CommandInput
  | RequestInput
  | WakeInput
  | ClaimCallInput
  | PauseCallInput
  | ResumeCallsInput
  | DescendantInput
  | RetryInput
  | StallInput
  | MessageInput
  | InterruptInput
  | MergeInput
  | CancelInput
  | TaskInput;

export interface StartInput {
  readonly type: 'start';
  readonly start: Start;
  readonly admission: Admission;
}

/** Gives a new identity to a run that has been folded from a prefix of another's journal. */
export interface ForkInput {
  readonly type: 'fork';
  readonly start: Start;
  /** When the last shared entry was recorded. */
  readonly asOf: number;
  /** Set when the fork has another definition or other inputs. */
  readonly admission?: Admitted;
  /** What the operator set. An agent's are in its admission too. */
  readonly variables?: JsonObject;
  /** The transcript that the run continues, if it was part of a conversation. */
  readonly prelude: readonly Message[];
  /** The input that ended the other run, to be decided again. */
  readonly redo?: Input;
}

/** A worker asks to be the only one that makes this attempt. */
export interface ClaimCallInput {
  readonly type: 'claim-call';
  readonly effectId: string;
  readonly attempt: number;
  readonly by: string;
}

/** A pause was found to cover an attempt that was about to begin. */
export interface PauseCallInput {
  readonly type: 'pause-call';
  readonly effectId: string;
  readonly attempt: number;
  readonly pause: Pause;
}

/** Lets go the run's paused calls, except those that one of these targets holds. */
export interface ResumeCallsInput {
  readonly type: 'resume-calls';
  readonly stillPaused: readonly string[];
}

/** A run is about to start below one of this run's children. */
export interface DescendantInput {
  readonly type: 'descendant';
  readonly runId: string;
  /** How many descendants the run may have. */
  readonly limit: number;
}

export interface RetryInput {
  readonly type: 'retry';
  readonly by: string;
}

/** Says that another input of the run keeps failing or, without `stall`, that it has now been applied. */
export interface StallInput {
  readonly type: 'stall';
  readonly stall?: Stall;
}

/** Reports how a call, a child or a watch ended. */
export interface SettleInput {
  readonly type: 'settle';
  readonly effectId: string;
  readonly attempt: number;
  readonly outcome: Outcome<unknown>;
}

/** For the run's standing watch on a URI, if it has one. */
export interface SignalInput {
  readonly type: 'signal';
  readonly uri: string;
  /** The same whenever this signal is sent again. */
  readonly signalId: string;
  readonly value?: Json;
  readonly by?: string;
  /** The groups that its sender is in. Absent for one who is in all. */
  readonly groups?: readonly string[];
  /** The sender named this run, so it is to keep the signal if it may listen to it later. */
  readonly keep?: boolean;
  /** With `version`, when it comes from the server that owns the URI. */
  readonly through?: string;
  readonly version?: string;
}

/** What a person tells a run's machine to do. */
export interface UserCommand {
  readonly command: JsonObject;
  readonly by: string;
  /** The groups that they are in. Absent for someone who is in all. */
  readonly groups?: readonly string[];
  /** They are an admin, and not only the run's starter. */
  readonly admin?: boolean;
}

export interface CommandInput extends UserCommand {
  readonly type: 'command';
  /** The same whenever this command is sent again. */
  readonly commandId: string;
}

/** A child asks something of the run. */
export interface RequestInput {
  readonly type: 'request';
  /** The run's effect that is the child. */
  readonly child: string;
  /** The child's effect that the answer settles. */
  readonly effectId: string;
  readonly round: number;
  /** How many events the child had. */
  readonly seq: number;
  readonly body: JsonObject;
}

/** Says that the time which an effect was waiting for has come. */
export interface WakeInput {
  readonly type: 'wake';
  readonly effectId: string;
  readonly attempt: number;
}

/** Offers the run the message of another, which waits behind it in its conversation. */
export interface MessageInput {
  readonly type: 'message';
  readonly runId: string;
  readonly whenBusy: WhenBusy;
  readonly prompt: Prompt;
  readonly by?: string;
  readonly sentAt: number;
  /** Set if it is meant for a descendant's question. */
  readonly forwardTo?: Forwarding['to'];
}

/** A later message of the run's conversation, or of its root's, wants it to end. */
export interface InterruptInput extends Interruption {
  readonly type: 'interrupt';
}

/** Another run has taken this one's message. */
export interface MergeInput {
  readonly type: 'merge';
  readonly runId: string;
  /** Set once that run has ended. */
  readonly ending?: Ending;
}

export interface CancelInput {
  readonly type: 'cancel';
  readonly by?: string;
  /** The run's parent no longer waits for it. */
  readonly abandoned?: boolean;
  /** If the run has not started, this is recorded with its end, so that it never can. */
  readonly start?: Start;
}

/** What a person does with a task. */
export type TaskInput = {
  readonly effectId: string;
  readonly by: string;
  /** The group that entitles them. Absent for someone who needs none. */
  readonly group?: string;
  /** When its sender stops waiting to hear that it was recorded. */
  readonly validUntil?: number;
  /** Tells a command that is delivered again from another that says the same. */
  readonly commandId?: string;
} & (
  | { readonly type: 'claim'; readonly holdMs: number }
  | { readonly type: 'release' }
  | { readonly type: 'reassign'; readonly groups: readonly string[]; readonly comment?: string }
  | {
      readonly type: 'decide';
      readonly verdict: Decision['verdict'];
      readonly comment?: string;
      /** The revision that the person saw. */
      readonly revision?: number;
      /** With an approval, the arguments that the call is to have. They fit the task's schema. */
      readonly args?: JsonObject;
      /** With a reply. It fits the task's schema. */
      readonly value?: Json;
    }
);

/** An input with the time at which it is decided, in milliseconds since the epoch. */
export type Timed<I extends Input = Input> = I & {
  readonly at: number;
  /** What each running child has used so far. It is looked up only for an input that cancels children. */
  readonly spent?: Readonly<Record<string, Usage>>;
  /** The tool calls of each child that the input cancels, or whose failure it reports. */
  readonly childCalls?: Readonly<Record<string, readonly CallRecord[]>>;
};
