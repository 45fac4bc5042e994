import type { ApprovalOptions, DecisionOptions, PawlClient, Task, TaskDecision } from '@pawl/client';
import { PawlError } from '@pawl/kernel';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { withBriefConnection, read } from '../connection/connection.ts';
import { jsonObject, parseValue } from '../json-option.ts';
import { warnIfNoServices } from '../no-services-warning.ts';
import { openTask } from '../open-task.ts';
import { printPage, withPaging, type ListOptions } from '../show/paging.ts';
import { describeApprovals, describeTask, describeTasks } from '../show/task.ts';
import { print, printAs } from '../terminal/output.ts';

const HOLDS = { claim: 'keep others from deciding a task', release: 'give up a claim' } as const;
const REFUSALS = {
  reject: 'refuse a call, which by default ends its run; for an unknown outcome, fail only the call',
  revise: 'send a call that has not run back to the model, with the comment',
} as const;
const DONE = { approved: 'approved', rejected: 'rejected', revised: 'sent back', replied: 'answered' };
const COMMENT = ['--comment <text>', "a note for the run's history"] as const;

export function tasks(program: Command): void {
  const group = program.command('tasks').description('list, show, claim, reassign and decide tasks');
  const decision = (name: string, description: string): Command =>
    group
      .command(`${name} <id>`)
      .description(description)
      .option(...COMMENT)
      .option('--revision <n>', 'the revision that you read; needed once the call was edited', parseRevision);

  withPaging(group.command('list'))
    .description('list open tasks, oldest first')
    .option('--run <id>', 'only the tasks of this run and its descendants')
    .option('--group <group>', 'only the tasks of this group')
    .action(async ({ json, run, ...query }: ListOptions & { run?: string; group?: string }) => {
      printPage({ json }, await read((pawl) => pawl.tasks.list({ ...query, runId: run })), describeTasks);
    });

  group
    .command('show <id>')
    .description('show an open task, with its call in full')
    .option('--json', 'print the task')
    .action(async (id: string, options: { json?: boolean }) => {
      printAs(options, await read((pawl) => pawl.tasks.get(id)), describeTask);
    });

  for (const action of ['claim', 'release'] as const) {
    group
      .command(`${action} <id>`)
      .description(HOLDS[action])
      .action(async (id: string) => {
        const { claimedBy } = await change((pawl) => pawl.tasks[action](id));
        print(`Task ${id} is ${claimedBy === undefined ? 'released' : `claimed by ${claimedBy}`}.`);
      });
  }

  group
    .command('reassign <id> <group...>')
    .description('address a task to other groups, and end any claim on it')
    .option(...COMMENT)
    .action(async (id: string, groups: string[], options: { comment?: string }) => {
      const task = await change((pawl) => pawl.tasks.reassign(id, { ...options, groups }));
      print(`Task ${id} is addressed to ${task.groups.join(', ')}.`);
    });

  decision('approve', 'let the run go on; for an unknown outcome, run the call again')
    .option('--args <json>', 'the arguments that the call is to have instead', jsonObject('--args'))
    .action((id: string, options: ApprovalOptions) => decide((pawl) => pawl.tasks.approve(id, options)));

  for (const action of ['reject', 'revise'] as const) {
    decision(action, REFUSALS[action]).action((id: string, options: DecisionOptions) =>
      decide((pawl) => pawl.tasks[action](id, options)),
    );
  }

  decision('reply', 'answer a question, or supply the result of a call whose outcome is unknown')
    .option('--value <json>', 'the answer or the result, as any JSON')
    .addOption(new Option('--text <text>', 'the answer, as plain text').conflicts('value'))
    .action((id: string, { text, ...options }: DecisionOptions & { value?: string; text?: string }) => {
      // Not parsed by Commander, which would turn null into an empty string.
      const value = options.value === undefined ? text : parseValue('--value', options.value);
      if (value === undefined) throw new PawlError('INVALID_INPUT', 'Give the reply with --text or --value.');
      return decide((pawl) => pawl.tasks.reply(id, { ...options, value }));
    });
}

function change(action: (pawl: PawlClient) => Promise<Task>): Promise<Task> {
  return withBriefConnection(['inbox'], (connection) => connection.use(action));
}

function decide(decision: (pawl: PawlClient) => Promise<TaskDecision>): Promise<void> {
  return withBriefConnection(['inbox'], async (connection) => {
    const { id, verdict, runId } = await connection.use(decision);
    const stillOpen = verdict === 'approved' && (await openTask(connection, id));
    if (stillOpen) {
      print(`Task ${id} stays open. Approvals: ${describeApprovals(stillOpen) ?? 'none'}.`);
      return;
    }
    print(`Task ${id} is ${DONE[verdict]}.`);
    await warnIfNoServices(connection, runId);
  });
}

function parseRevision(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('A revision is a whole number from 1.');
  return Number(text);
}
