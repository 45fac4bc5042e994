import type { RunView, TaskEvent } from '@pawl/kernel';
import type { Backlog, CallerEnvelope, Deletion, Reply, Source } from '@pawl/ports';
import type { IntakeJob, IntakeMessage } from './intake.ts';
import type { RunEvent } from './replies.ts';
import type { Addressee } from './subjects.ts';

/** The services that talk to Pawl over NATS. Embedded mode has none. */
export interface Callers {
  readonly intake: Source<IntakeJob>;
  /** The messages accepted before this one, and after the sequence `after`, that are not yet acknowledged, oldest first. */
  before(message: Pick<IntakeMessage, 'sequence'>, after?: number): AsyncIterable<IntakeMessage>;
  /** The sequence of the first message on this one's subject with its `Nats-Msg-Id`. It is its own unless it is a repeat. */
  claimMessageId(message: IntakeMessage): Promise<number>;
  /** Puts a caller's message on the intake again. */
  resend(subject: string, body: Uint8Array, envelope: CallerEnvelope): Promise<void>;
  /** What the intake holds. */
  backlog(): Promise<Backlog>;

  /** Publishes an event of a run. Best effort. */
  tell(to: Addressee, event: RunEvent): void;
  /** The same event as a dispatch, for one that must come before the run's result. */
  eventReply(to: Addressee, event: RunEvent): Reply;
  /** Publishes a task event, which is not kept. */
  announce(event: TaskEvent): Promise<void>;
  /** The dispatch that publishes a finished run, and keeps it for late readers. */
  resultReply(to: Addressee, run: RunView): Promise<Reply>;
  hasAnswered(to: Addressee): Promise<boolean>;
  /** Publishes why a start was refused. It is kept unless `taken` says that a run has that id. */
  refuse(to: Addressee, failed: RunView, start: { sequence: number; taken: boolean }): Promise<void>;

  /** Deletes a kept result. */
  forget(to: Addressee, deletion?: Deletion): Promise<void>;
  /** Sets how long a result or a refusal is kept at most. */
  keepResultsFor(ms: number): Promise<void>;
}
