import { createHash } from 'node:crypto';

/** Choices that depend only on a seed and on what they are about, not on the order in which they are made. */
export class Chance {
  constructor(private readonly seed: string) {}

  between(least: number, most: number, about: string): number {
    const share = createHash('sha256').update(`${this.seed}/${about}`).digest().readUInt32BE() / 2 ** 32;
    return least + share * (most - least);
  }

  pick<T>(options: readonly T[], about: string): T {
    const picked = options[Math.floor(this.between(0, options.length, about))];
    if (picked === undefined) throw new Error(`There is nothing to pick for ${about}.`);
    return picked;
  }

  /** Deals from one shuffled deck after another, so that every card comes up in each round. */
  deal<T>(deck: readonly T[], count: number, about: string): T[] {
    const rounds = Array.from({ length: Math.ceil(count / deck.length) }, (_, round) =>
      deck
        .map((card, index) => ({ card, rank: this.between(0, 1, `${about} ${round} ${index}`) }))
        .sort((a, b) => a.rank - b.rank),
    );
    return rounds.flatMap((round) => round.map(({ card }) => card)).slice(0, count);
  }
}
