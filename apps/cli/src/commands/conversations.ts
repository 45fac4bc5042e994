import type { Command } from 'commander';
import { addDelete } from '../operate/erasure.ts';

export function conversations(program: Command): void {
  addDelete(program.command('conversations').description('delete conversations'), 'conversation');
}
