import type { DecisionOptions, PawlClient, TaskDecision } from '@pawl/client';
import type { Command } from 'commander';
import { parseValue } from '../json-option.ts';
import { briefly, read } from '../link/link.ts';
import { printPage, withPaging, type ListOptions } from '../show/paging.ts';
import { describeTask, describeTasks } from '../show/task.ts';
import { sayIfStranded } from '../stranded.ts';
import { print, printAs } from '../terminal/output.ts';

const HOLDS = { claim: 'keep others from deciding a task', release: 'give up a claim' } as const;
const DECISIONS = {
  approve: 'let the run go on; for an unknown outcome, run the call again',
  reject: 'end the run with AGENT_REJECTED; for an unknown outcome, fail only the call',
} as const;
const COMMENT = ['--comment <text>', "a note for the run's history"] as const;

export function tasks(program: Command): void {
  const group = program
    .command('tasks')
    .description('list, show, claim, release, approve, reject or reply to tasks');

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
        const { claimedBy } = await briefly(['inbox'], (link) => link.use((pawl) => pawl.tasks[action](id)));
        print(`Task ${id} is ${claimedBy === undefined ? 'released' : `claimed by ${claimedBy}`}.`);
      });
  }

  for (const action of ['approve', 'reject'] as const) {
    group
      .command(`${action} <id>`)
      .description(DECISIONS[action])
      .option(...COMMENT)
      .action((id: string, options: DecisionOptions) => decide((pawl) => pawl.tasks[action](id, options)));
  }

  group
    .command('reply <id>')
    .description('supply the result of a call whose outcome is unknown')
    .requiredOption('--value <json>', 'the result, as any JSON')
    .option(...COMMENT)
    .action((id: string, options: DecisionOptions & { value: string }) => {
      // Not parsed by Commander, which would turn null into an empty string.
      const value = parseValue('--value', options.value);
      return decide((pawl) => pawl.tasks.reply(id, { ...options, value }));
    });
}

function decide(decision: (pawl: PawlClient) => Promise<TaskDecision>): Promise<void> {
  return briefly(['inbox'], async (link) => {
    const { id, verdict, runId } = await link.use(decision);
    print(`Task ${id} is ${verdict === 'replied' ? 'answered' : verdict}.`);
    await sayIfStranded(link, runId);
  });
}
