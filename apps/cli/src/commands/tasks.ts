import type { DecisionOptions } from '@pawl/client';
import type { Command } from 'commander';
import { briefly, read, type Link } from '../link/link.ts';
import { printPage, withPaging, type ListOptions } from '../show/paging.ts';
import { describeTask, describeTasks } from '../show/task.ts';
import { print, printAs, say } from '../terminal/output.ts';
import { commandFor } from '../terminal/text.ts';

const HOLDS = { claim: 'keep others from deciding a task', release: 'give up a claim' } as const;
const DECISIONS = { approve: 'let the run go on', reject: 'end the run with AGENT_REJECTED' } as const;

export function tasks(program: Command): void {
  const group = program.command('tasks').description('list, show, claim, release, approve or reject tasks');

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
      .option('--comment <text>', "a note for the run's history")
      .action((id: string, options: DecisionOptions) =>
        briefly(['inbox'], async (link) => {
          const { verdict, runId } = await link.use((pawl) => pawl.tasks[action](id, options));
          print(`Task ${id} is ${verdict}.`);
          if (await link.isAlone()) await sayIfStranded(link, runId);
        }),
      );
  }
}

async function sayIfStranded(link: Link, runId: string): Promise<void> {
  const root = await link.use(async ({ runs }) => runs.get((await runs.get(runId)).rootId ?? runId));
  if (root.endedAt !== undefined) return;
  say(
    `Nothing is running here, so the run goes on only when something is: ${commandFor('runs watch', root.id)}`,
    'yellow',
  );
}
