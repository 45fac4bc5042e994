import type { QueueName } from '@pawl/ports';

// An entry is stored on `pawl.journal.<address>.<id>`. The address says who must act on it. It is the kind of the
// entry's log if that is the relay, and otherwise it names the queue of the one job that the entry stands for.

const RUN = 'run.';
const STORED = 'pawl.journal.';
const DIRECT_ADDRESS = /^(model|tool)-/;
/** The ids that a log of another kind may have: a conversation's hash, or a word such as `definitions`. */
const SHARED_ID = /^(?:[\w-]{43}|[a-z]+)$/;

/** The subjects that the relay consumes. */
export const RELAYED_SUBJECTS = ['run', 'conversation', 'store'].map((kind) => `${STORED}${kind}.*`);

/**
 * Entries are published with one more token, which the stream drops. Release 0.1.0 cannot see direct entries, and
 * this shuts it out: the stream does not listen where that release publishes, and refuses the overlapping
 * `pawl.journal.>` that it would add.
 */
export const PUBLISHED = { src: `${STORED}v2.*.*`, dest: `${STORED}{{wildcard(1)}}.{{wildcard(2)}}` };

/** `model.openai` has the address `model-openai`, which also names its consumer. */
export function addressOf(queue: QueueName): string {
  return queue.replace('.', '-');
}

export function queueAt(address: string): QueueName | undefined {
  return DIRECT_ADDRESS.test(address) ? (address.replace('-', '.') as QueueName) : undefined;
}

export function subjectsAt(address: string): string {
  return `${STORED}${address}.*`;
}

/** Whether a log's entries may be at any address. Otherwise they all stay on the subject that is named after it. */
export function isAddressable(log: string): boolean {
  return log.startsWith(RUN) && !SHARED_ID.test(log.slice(RUN.length));
}

/**
 * Matches every entry of a log. All writers must check its head with exactly this text, because a cluster keys its
 * guard against appends in flight by it.
 */
export function filterOf(log: string): string {
  return isAddressable(log) ? `${STORED}*.${log.slice(RUN.length)}` : STORED + log;
}

/** Where to publish an entry of a log: for the relay, or at an address. */
export function appendSubject(log: string, address?: string): string {
  return `${STORED}v2.${address === undefined ? log : `${address}.${log.slice(RUN.length)}`}`;
}

/** The log of a stored entry, and its address if it is a direct one. */
export function parseSubject(subject: string): { log: string; address?: string } {
  const [address = '', id = ''] = subject.slice(STORED.length).split('.');
  return DIRECT_ADDRESS.test(address) ? { log: RUN + id, address } : { log: `${address}.${id}` };
}
