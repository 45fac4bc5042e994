import { Unavailable, type Capacity, type Clock } from '@pawl/ports';
import { INJECTED } from '../engine/link.ts';

const MB = 1024 * 1024;
const LIMIT_BYTES = 1000 * MB;
/** Even `ample` is near enough to the limit that a start waits for a new measure. */
const USED_BYTES = { ample: 600 * MB, 'nearly full': 850 * MB, full: LIMIT_BYTES };

type Level = keyof typeof USED_BYTES;

interface Shortage {
  readonly level: Exclude<Level, 'ample'>;
  readonly from: number;
  readonly until: number;
}

/** How full the server is. Another program fills it and frees it, so what Pawl stores does not count. */
export class Space {
  readonly shortages: Shortage[] = [];

  constructor(private readonly clock: Clock) {}

  get level(): Level {
    const present = this.shortages.filter(({ until }) => this.clock.now() < until);
    return (present.find(({ level }) => level === 'full') ?? present[0])?.level ?? 'ample';
  }

  fill(level: Shortage['level'], ms: number): void {
    const from = this.clock.now();
    this.shortages.push({ level, from, until: from + ms });
  }

  capacity(): Capacity {
    const { level } = this;
    const limit = {
      name: 'server',
      usedBytes: USED_BYTES[level],
      limitBytes: LIMIT_BYTES,
      holdsInputs: true,
    };
    return { limits: [limit], refusesWrites: level === 'full' };
  }

  /** For a write that adds data. */
  assertRoom(): void {
    if (this.level === 'full') throw new Unavailable(INJECTED);
  }
}
