import { PassThrough, Readable } from 'node:stream';

/** The items of all sources as they come, no faster than they are read. Only its reader, a failure or the signal ends it. */
export async function* interleave<T>(
  sources: readonly AsyncIterable<T>[],
  signal: AbortSignal,
): AsyncGenerator<T> {
  const merged = new PassThrough({ objectMode: true, highWaterMark: 1, signal });
  const streams = sources.map((source) => Readable.from(source));
  for (const stream of streams)
    stream.on('error', (error) => merged.destroy(error)).pipe(merged, { end: false });
  try {
    yield* merged;
  } finally {
    for (const stream of streams) stream.destroy();
  }
}
