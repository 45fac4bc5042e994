import { randomUUID } from 'node:crypto';
import { loadConfig } from '@pawl/config';
import { PawlError, RUN_TYPES, type JsonObject, type RunType } from '@pawl/kernel';
import { Option, type Command } from 'commander';
import { isPath, onlyDefinition } from '../definitions.ts';
import { attend, keepStdoutForTheAnswer } from '../follow/see-through.ts';
import { jsonObject } from '../json-option.ts';
import { SERVICES } from '../launch.ts';
import { Link } from '../link/link.ts';
import { publishFile } from '../publication.ts';

interface RunOptions {
  readonly type: RunType;
  readonly prompt?: string;
  readonly input?: JsonObject;
  readonly context?: JsonObject;
  readonly id?: string;
  readonly conversation?: string;
  readonly json?: boolean;
}

export function run(program: Command): void {
  program
    .command('run')
    .description('start a run and follow it to its answer')
    .argument('<file-or-ref>', 'a file to publish and run, or a ref such as refund or refund@3')
    .option('--prompt <text>', "the agent's task")
    .option('--input <json>', 'further inputs, as an object', jsonObject('--input'))
    .option(
      '--context <json>',
      'facts for tools and approvers that no model can change',
      jsonObject('--context'),
    )
    .option('--id <id>', "the run's id; the same start again follows the same run")
    .option('--conversation <id>', 'continue the transcript of the runs with this id')
    .addOption(new Option('--type <type>', 'the kind of run').choices(RUN_TYPES).default('agent:run'))
    .option('--json', 'print the final run instead of its answer')
    .action(async (target: string, options: RunOptions) => {
      const config = await loadConfig(process.env, process.cwd());
      const file = isPath(target) ? await onlyDefinition(target, config) : undefined;
      // Checked first, so that a start which would be refused publishes nothing.
      const { parseStart } = await import('@pawl/protocol');
      const start = parseStart(startOf(file?.ref ?? target, options));

      keepStdoutForTheAnswer();
      await Link.during({ config, services: SERVICES }, async (link) => {
        const input = { ...start.input, agentRef: file ? await publishFile(link, file) : target };
        const { id } = await link.use(({ runs }) => runs.start({ ...start, input }));
        await attend(link, id, options);
      });
    });
}

function startOf(agentRef: string, options: RunOptions): object {
  const { type, input, prompt = input?.prompt, context, id = randomUUID(), conversation } = options;
  if (prompt === undefined) {
    throw new PawlError('INVALID_INPUT', 'The agent needs a task. Give it one with --prompt.');
  }
  return { type, id, context, conversationId: conversation, input: { ...input, agentRef, prompt } };
}
