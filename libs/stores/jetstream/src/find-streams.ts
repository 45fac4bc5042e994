import { JetStreamApiCodes, type JetStreamManager, type StreamInfo } from '@nats-io/jetstream';
import { hasCode } from './errors.ts';
import { STREAM_NAMES, type Wanted } from './streams.ts';

export async function findStream(
  { streams }: JetStreamManager,
  name: string,
): Promise<StreamInfo | undefined> {
  try {
    return await streams.info(name);
  } catch (error) {
    if (hasCode(error, JetStreamApiCodes.StreamNotFound)) return undefined;
    throw error;
  }
}

/** Those of Pawl's streams that exist, by name. */
export async function findStreams(manager: JetStreamManager): Promise<Map<string, StreamInfo>> {
  const found = await Promise.all(STREAM_NAMES.map((name) => findStream(manager, name)));
  return new Map(found.flatMap((info) => (info ? [[info.config.name, info]] : [])));
}

/** Says which other stream listens on a subject of this one, if any does. */
export async function describeOverlap(
  { streams }: JetStreamManager,
  { name, subjects }: Pick<Wanted, 'name' | 'subjects'>,
): Promise<string | undefined> {
  for (const subject of subjects) {
    for await (const other of streams.names(subject)) {
      if (other !== name)
        return `The stream ${other} overlaps ${subject}, which ${name} needs. Narrow its subjects, or give Pawl an account of its own.`;
    }
  }
  return undefined;
}
