import { InvalidArgumentError } from 'commander';

/** Collects the names of an option that takes several, whether spaces or commas part them. */
export function names(text: string, earlier: readonly string[] = []): string[] {
  const given = text.split(',').map((name) => name.trim());
  if (given.includes('')) throw new InvalidArgumentError('A name is empty.');
  return [...new Set([...earlier, ...given])];
}
