import type { Page } from '@pawl/client';
import { InvalidArgumentError, type Command } from 'commander';
import { printAs, say } from '../terminal/output.ts';

export interface ListOptions {
  readonly limit?: number;
  readonly cursor?: string;
  readonly json?: boolean;
}

export function withPaging(command: Command): Command {
  return command
    .option('--limit <number>', 'the most items to list', wholeNumber)
    .option('--cursor <cursor>', 'go on after an earlier page')
    .option('--json', 'print { items, next }');
}

export function printPage<T>(options: ListOptions, page: Page<T>, describe: (page: Page<T>) => string): void {
  printAs(options, page, describe);
  if (!options.json && page.next !== null) say(`There are more. Add --cursor=${page.next}`, 'dim');
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number, from 1.');
  return Number(text);
}
