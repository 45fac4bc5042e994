import { Unavailable } from '@pawl/ports';
import { INJECTED } from '../engine/link.ts';

/** The streams whose messages can be made again from the journal. */
export const DERIVED = ['reducer', 'inbox', 'model', 'tool', 'timers'] as const;
export type Derived = (typeof DERIVED)[number];

type StreamIds = ReadonlyMap<Derived, number>;

export function streamOf(queue: string): Derived {
  return queue.split('.')[0] as Derived;
}

/** Which of those streams exist. One that is made again has a new id, by which the reducers know of its loss. */
export class Streams {
  private readonly missing = new Set<Derived>();
  private readonly current = new Map<Derived, number>(DERIVED.map((stream) => [stream, 0]));
  private recovered: StreamIds = new Map();
  private created = 0;

  assertExists(stream: Derived): void {
    if (this.missing.has(stream)) throw new Unavailable(INJECTED);
  }

  lose(stream: Derived): void {
    this.missing.add(stream);
  }

  restore(): void {
    for (const stream of this.missing) this.current.set(stream, ++this.created);
    this.missing.clear();
  }

  ids(): StreamIds {
    return new Map(this.current);
  }

  /** The streams that may lack jobs or timers, if they have these ids. */
  unrecovered(ids: StreamIds = this.current): Derived[] {
    return DERIVED.filter(
      (stream) => this.missing.has(stream) || ids.get(stream) !== this.recovered.get(stream),
    );
  }

  markRecovered(ids: StreamIds): void {
    this.recovered = ids;
  }
}
