import type { Command } from 'commander';
import { loadConfig } from '../config.ts';
import { loadNamed } from '../definitions.ts';
import { sayNotices } from '../publication.ts';
import { withOtherFiles } from '../show/other-files.ts';
import { print } from '../terminal/output.ts';

export function validate(program: Command): void {
  program
    .command('validate')
    .description('check definitions offline')
    .argument('[path...]', 'files or folders; by default the configured ones')
    .action(async (paths: string[]) => {
      const config = await loadConfig();
      const named = paths.length > 0 ? paths : config.definitions;
      const hasOnlyApis = named.length === 0 && config.openapi !== undefined;
      const checked = hasOnlyApis ? [] : await loadNamed(named, [config.defaults], config);
      for (const each of checked) {
        const { file, kind, ref, notices, folder, isOnlySkill } = each;
        print(`${file}: ${isOnlySkill ? 'skill' : kind} ${ref} is valid${withOtherFiles(each)}`);
        sayNotices(file, [...notices, ...(folder?.notices ?? [])]);
      }
      if (paths.length > 0) return;
      const { loadApis } = await import('@pawl/project');
      for (const { file, connector, notices } of await loadApis(config)) {
        const tools = Object.keys(connector.operations).length;
        print(`${file}: API ${connector.namespace} is valid. Tools: ${tools}`);
        sayNotices(file, notices);
      }
    });
}
