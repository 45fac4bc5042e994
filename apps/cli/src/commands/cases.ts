import { randomUUID } from 'node:crypto';
import type { CaseCommand, JsonObject } from '@pawl/client';
import type { Command } from 'commander';
import { withBriefConnection, read } from '../connection/connection.ts';
import { jsonObject } from '../json-option.ts';
import { warnIfNoServices } from '../no-services-warning.ts';
import { count } from '../number-option.ts';
import { describePlan } from '../show/plan.ts';
import { printAs } from '../terminal/output.ts';

interface Options {
  readonly instance?: number;
  readonly inputs?: JsonObject;
  readonly set?: JsonObject;
  readonly json?: boolean;
}

const ACTIONS: Readonly<Record<Exclude<CaseCommand['action'], 'set'>, string>> = {
  start: 'start an enabled item, or plan a discretionary one',
  raise: 'raise a user event',
  complete: 'complete a stage, or a task that calls nothing',
  disable: 'disable an enabled item',
  reenable: 'enable a disabled item again',
  reactivate: 'try a failed task again',
  terminate: 'give up a failed task',
};

export function cases(program: Command): void {
  const group = program.command('cases').description("show a case's plan, or act on it");
  const subcommand = (usage: string, description: string): Command =>
    group.command(usage).description(description).option('--json', 'print the plan as JSON');

  subcommand('plan <run>', 'show its variables, the state of its items, and what you may do').action(
    async (id: string, options: Options) => {
      printAs(options, await read((pawl) => pawl.cases.plan(id)), describePlan);
    },
  );
  subcommand('set <run> <variables>', 'set variables, given as a JSON object').action(
    (id: string, variables: string, options: Options) =>
      send(id, { action: 'set', variables: jsonObject('The variables')(variables) }, options),
  );
  for (const [name, description] of Object.entries(ACTIONS)) {
    const action = name as keyof typeof ACTIONS;
    const command = subcommand(`${action} <run> <item>`, description)
      .option('--instance <number>', 'which instance of the item; by default the oldest that fits', count)
      .option('--set <json>', 'variables to set first', jsonObject('--set'))
      .action((id: string, item: string, { instance, inputs, set: variables, json }: Options) =>
        send(id, { action, item, instance, inputs, variables }, { json }),
      );
    if (action === 'start')
      command.option('--inputs <json>', 'the inputs that the model leaves open', jsonObject('--inputs'));
  }
}

async function send(runId: string, command: CaseCommand, options: Options): Promise<void> {
  const id = randomUUID();
  const plan = await withBriefConnection(['reducer'], async (connection) => {
    const after = await connection.use((pawl) => pawl.cases.command(runId, { ...command, id }));
    await warnIfNoServices(connection, runId);
    return after;
  });
  printAs(options, plan, describePlan);
}
