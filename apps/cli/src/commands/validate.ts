import type { Command } from 'commander';
import { loadConfig } from '../config.ts';
import { loadNamed } from '../definitions.ts';
import { sayNotices } from '../publication.ts';
import { print } from '../terminal/output.ts';

export function validate(program: Command): void {
  program
    .command('validate')
    .description('check definitions offline')
    .argument('[path...]', 'files or folders; by default the configured ones')
    .action(async (paths: string[]) => {
      const { definitions, defaults } = await loadConfig();
      for (const { file, kind, ref, notices } of await loadNamed(paths.length > 0 ? paths : definitions, [
        defaults,
      ])) {
        print(`${file}: ${kind} ${ref} is valid`);
        sayNotices(file, notices);
      }
    });
}
