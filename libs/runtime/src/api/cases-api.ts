import { randomUUID } from 'node:crypto';
import { viewPlan, type Plan } from '@pawl/cmmn';
import type { CommandInput, UserCommand, Run } from '@pawl/kernel';
import { Unavailable } from '@pawl/ports';
import { invalidInput, parseCaseCommand } from '@pawl/protocol';
import type { Core } from '../core.ts';
import { runNotFound } from '../runs/runs.ts';

/** Shows the plans of cases, and takes people's commands to them. Methods throw a `PawlError`. */
export class CasesApi {
  constructor(private readonly core: Pick<Core, 'clock' | 'runs' | 'reducer'>) {}

  /** Its actions are those that this person may take. */
  async plan(id: string, person?: Pick<UserCommand, 'groups' | 'admin'>): Promise<Plan> {
    return viewPlan(await this.existing(id), this.core.clock.now(), person);
  }

  /** Gives the plan as it is once the command has been carried out. */
  async command(
    runId: string,
    request: unknown,
    { by, groups, admin }: Omit<UserCommand, 'command'>,
  ): Promise<Plan> {
    const { id: commandId = randomUUID(), ...command } = parseCaseCommand(request);
    await this.existing(runId);
    const input: CommandInput = { type: 'command', commandId, command, by, groups, admin };
    if (await this.core.reducer.ask(runId, input)) {
      return this.plan(runId, { groups, admin });
    }
    throw new Unavailable(
      'No reducer answered. The command is queued, and takes effect when one does, if it then applies.',
    );
  }

  private async existing(id: string): Promise<Run> {
    const run = await this.core.runs.load(id);
    if (!run) throw runNotFound(id);
    if (run.start.type !== 'case:start') throw invalidInput(`Run ${id} is not a case, so it has no plan.`);
    return run;
  }
}
