import { messageOf } from '@pawl/kernel';

export function report(error: unknown): void {
  process.stderr.write(`${messageOf(error)}\n`);
}
