import { DiscardPolicy, RetentionPolicy, StorageType, type StreamConfig } from '@nats-io/jetstream';
import { DEAD_LETTERS, INTAKE, JOURNAL, wantedStreams, type Wanted } from './streams.ts';

/** A setting of a stream under which NATS would lose what Pawl has stored. */
export interface LossySetting {
  readonly stream: string;
  /** A sentence that names the stream, the setting and the loss. */
  readonly problem: string;
  readonly fix: string;
}

interface Rule {
  applies(config: StreamConfig, wanted: Wanted): boolean;
  readonly problem: string;
  /** The flags of `nats stream edit` that mend it. Without them, the setting is fixed when a stream is made. */
  readonly flags?: string;
}

const RULES: readonly Rule[] = [
  {
    applies: ({ discard, max_bytes, max_msgs }) =>
      discard !== DiscardPolicy.New && (max_bytes > 0 || max_msgs > 0),
    problem: 'has a limit with "discard: old", so it deletes its oldest records when it is full',
    flags: '--discard new',
  },
  {
    applies: ({ max_age }, { expires }) => max_age > 0 && !expires,
    problem: 'has a max_age, so it deletes records that runs still need',
    flags: '--max-age 0',
  },
  {
    // Of the other streams, Pawl sets this itself.
    applies: ({ name, max_msgs_per_subject }) =>
      max_msgs_per_subject > 0 && [JOURNAL, INTAKE, DEAD_LETTERS].includes(name),
    problem: 'has a max_msgs_per_subject, so a record pushes out or shuts out another',
    flags: '--max-msgs-per-subject=-1',
  },
  {
    applies: ({ storage }) => storage === StorageType.Memory,
    problem: 'has "storage: memory", so a restart empties it',
  },
  {
    applies: ({ retention }, wanted) =>
      retention !== RetentionPolicy.Limits && retention !== wanted.retention,
    problem: 'has a retention under which its consumers decide what is kept',
  },
  {
    applies: ({ persist_mode }) => persist_mode === 'async',
    problem: 'has "persist_mode: async", so it confirms records before it has written them',
  },
];

export function lossySettingsOf(configs: Iterable<StreamConfig>): LossySetting[] {
  const records = wantedStreams().filter(({ isDisposable }) => !isDisposable);
  return [...configs].flatMap((config) => {
    const { name: stream } = config;
    const wanted = records.find(({ name }) => name === stream);
    return RULES.filter((rule) => wanted && rule.applies(config, wanted)).map(({ problem, flags }) => ({
      stream,
      problem: `${stream} ${problem}.`,
      fix: flags
        ? `Run "nats stream edit ${stream} ${flags}".`
        : 'NATS cannot change that. Copy the stream into one of the same name without this setting.',
    }));
  });
}
