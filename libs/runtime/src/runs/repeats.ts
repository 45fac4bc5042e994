import { signalKey, type CommandInput, type Failure, type Run, type SignalInput } from '@pawl/kernel';
import type { Blobs } from '@pawl/ports';
import pLimit from 'p-limit';
import { Notes } from '../notes.ts';

const AT_ONCE = 32;

/** How a signal or a command was answered when it first came. */
export interface FirstAnswer {
  readonly error?: Failure;
}

/** A snapshot forgets the ids of the run's signals and commands, so they are noted before it is stored. */
export async function noteIds(blobs: Blobs, { start, signals = [], commands = [] }: Run): Promise<void> {
  const notes = new Notes(blobs, start.id);
  const limit = pLimit(AT_ONCE);
  await limit.map(signals, (key) => notes.write(['signal', key], {}));
  await limit.map(commands, ({ id, error }) =>
    notes.write(['command', id], error ? { error: { ...error } } : {}),
  );
}

/** The answer to an input that the run has had already, since its last snapshot or before. */
export async function firstAnswer(
  blobs: Blobs,
  run: Run,
  input: SignalInput | CommandInput,
): Promise<FirstAnswer | undefined> {
  const key = input.type === 'signal' ? signalKey(input) : input.commandId;
  const remembered =
    input.type === 'signal' ? run.signals?.includes(key) && {} : run.commands?.find(({ id }) => id === key);
  if (remembered) return remembered;
  if (run.snapshotSeq === 0) return undefined;
  return (await new Notes(blobs, run.start.id).read([input.type, key])) as FirstAnswer | undefined;
}
