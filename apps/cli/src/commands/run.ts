import { randomUUID } from 'node:crypto';
import {
  PRIORITIES,
  RUN_TYPES,
  WHEN_BUSY,
  type JsonObject,
  type Priority,
  type RunType,
  type StartRequest,
  type WhenBusy,
} from '@pawl/kernel';
import { Option, type Command } from 'commander';
import { readAttachments } from '../attachments.ts';
import { loadConfig } from '../config.ts';
import { Connection } from '../connection/connection.ts';
import { isPath, onlyDefinition } from '../definitions.ts';
import { followInTerminal } from '../follow/follow-run.ts';
import { jsonObject } from '../json-option.ts';
import { SERVICES } from '../launch.ts';
import { count, seconds } from '../number-option.ts';
import { storeFile } from '../publication.ts';
import { inputOf, typeOfRef, type InputOptions } from '../start.ts';

interface RunOptions extends InputOptions {
  readonly attach?: readonly string[];
  readonly type?: RunType;
  readonly context?: JsonObject;
  readonly id?: string;
  readonly conversation?: string;
  readonly whenBusy?: WhenBusy;
  readonly priority?: Priority;
  readonly json?: boolean;
}

export function run(program: Command): void {
  program
    .command('run')
    .description('start a run and follow it to its answer')
    .argument('<file-or-ref>', 'a file to run as a draft, or a ref such as refund or refund@3')
    .option('--prompt <text>', "the agent's task")
    .option(
      '--attach <file>',
      'an image or a document to send with the prompt; may be repeated',
      (path: string, earlier: string[] | undefined) => [...(earlier ?? []), path],
    )
    .option('--input <json>', "an agent's further inputs, or a workflow's board", jsonObject('--input'))
    .option(
      '--context <json>',
      'facts for tools and approvers that no model can change',
      jsonObject('--context'),
    )
    .option('--id <id>', "the run's id; the same start again follows the same run")
    .option('--conversation <id>', 'continue the transcript of the runs with this id')
    .addOption(
      new Option('--when-busy <how>', 'what to do if a run of the conversation is in progress').choices(
        WHEN_BUSY,
      ),
    )
    .addOption(
      new Option('--priority <level>', 'how soon it is served while others wait').choices(PRIORITIES),
    )
    .option('--max-steps <n>', "a workflow's step budget", count)
    .option('--max-tokens <n>', "a workflow's token pool", count)
    .option('--deadline <time>', 'how long a workflow may take, such as 90s or 2h', seconds)
    .option('--workflow-resume <server:key[@seq]>', 'go on from a checkpoint')
    .option('--workflow-resume-force', 'resume although the graph has changed')
    .addOption(new Option('--type <type>', "the kind of run; by default the definition's").choices(RUN_TYPES))
    .option('--json', 'print the final run instead of its answer')
    .action(async (target: string, options: RunOptions) => {
      const config = await loadConfig();
      const file = isPath(target) ? await onlyDefinition(target, config) : undefined;
      const { context, id = randomUUID(), conversation: conversationId, priority } = options;
      const files = await readAttachments(options.attach ?? []);
      const { parseStart } = await import('@pawl/protocol');
      const { descriptorOf, DESCRIPTORS } = await import('@pawl/definitions');
      const startOf = (type: RunType, ref: string): StartRequest =>
        parseStart({
          type,
          id,
          context,
          conversationId,
          ...(options.whenBusy && { whenBusy: options.whenBusy }),
          priority,
          input: inputOf(type, descriptorOf(type).inputKeys, ref, { ...options, files }),
        });

      // Checked first, so that a start which would be refused stores nothing.
      const known = options.type ?? (file && DESCRIPTORS[file.kind].runTypes[0]);
      if (known) startOf(known, file?.ref ?? target);

      await Connection.during({ config, services: SERVICES }, async (connection) => {
        const type = known ?? (await typeOfRef(connection, target));
        const start = startOf(type, file ? await storeFile(connection, file, { stage: true }) : target);
        // The run in progress in the conversation may take the message, and is then the one to follow.
        const answering = await connection.use(({ runs }) => runs.start(start));
        await followInTerminal(connection, answering.id, options);
      });
    });
}
