import type { Reply, RunType, TaskEvent } from '@pawl/kernel';

/** The subjects that callers use. `agent:run` starts on `agent.run` and answers under `agent.`. */

export const RESULTS_STREAM = 'PAWL_RESULTS';
export const PROTOBUF = 'application/protobuf';

/** On a result that refuses a start: that start's sequence, from JetStream's acknowledgement. */
export const REFUSED_HEADER = 'Pawl-Refused';

export function familyOf(type: RunType): string {
  return type.slice(0, type.indexOf(':'));
}

export function startSubject(type: RunType, caller?: string): string {
  return subject(type.replace(':', '.'), caller);
}

export function cancelSubject(type: RunType, caller?: string): string {
  return subject(familyOf(type), 'cancel', caller);
}

export function messageSubject(caller?: string): string {
  return subject('process.message', caller);
}

/** Where a run's caller listens. */
export interface Addressee {
  readonly type: RunType;
  readonly id: string;
  readonly reply?: Reply;
}

export function resultSubject({ type, id, reply }: Addressee): string {
  return subject(familyOf(type), 'result', reply?.caller, id);
}

export function eventSubject({ type, id, reply }: Addressee): string {
  return subject(familyOf(type), 'event', reply?.caller, id);
}

/** `task.opened` goes out on `task.event.opened`. */
export function taskEventSubject({ type }: Pick<TaskEvent, 'type'>): string {
  return type.replace('.', '.event.');
}

function subject(...tokens: (string | undefined)[]): string {
  return tokens.filter((token) => token !== undefined).join('.');
}
