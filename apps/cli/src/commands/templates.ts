import { Option, type Command } from 'commander';
import { read } from '../connection/connection.ts';
import { print, printJson } from '../terminal/output.ts';

const FORMATS = ['camunda', 'bpmn', 'cmmn'] as const;

export function templates(program: Command): void {
  program
    .command('templates')
    .description("print a modeller's template for each registered tool")
    .addOption(
      new Option('--format <format>', 'element templates as JSON, or tasks as XML')
        .choices(FORMATS)
        .default('camunda'),
    )
    .action(async ({ format }: { format: (typeof FORMATS)[number] }) => {
      const { elementTemplate, taskSnippet } = await import('../element-templates.ts');
      const tools = await read((pawl) => pawl.capabilities());
      if (format === 'camunda') printJson(tools.map(elementTemplate));
      else print(tools.map((tool) => taskSnippet(tool, format)).join('\n\n'));
    });
}
