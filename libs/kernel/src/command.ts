import type { CommandAnswered } from './event.ts';
import type { Failure } from './failure.ts';
import type { CommandInput, Timed } from './input.ts';
import type { Machine } from './machine.ts';
import { IGNORED, type Reaction } from './reaction.ts';
import type { Run } from './run.ts';

/** A refusal is recorded too. Otherwise a command that came twice could be refused, and then carried out. */
export function handleCommand(machine: Machine, run: Run, input: Timed<CommandInput>): Reaction {
  const { commandId: id, command, by, groups, admin, at } = input;
  if (run.commands?.some((earlier) => earlier.id === id)) return IGNORED;
  const trigger = { type: 'command', command, by, groups, admin } as const;
  const error = machine.commandRefusal
    ? machine.commandRefusal(run.state, { ...trigger, at, run })
    : { code: 'INVALID_INPUT', message: `A run of type ${run.start.type} takes no commands.` };
  return error
    ? { events: [{ type: 'command.refused', data: { id, by, error } }] }
    : { events: [{ type: 'command.accepted', data: { id, by, command } }], next: trigger };
}

export function rememberCommand(run: Run, event: CommandAnswered): Run {
  const error = event.type === 'command.refused' ? event.data.error : undefined;
  return { ...run, commands: [...(run.commands ?? []), { id: event.data.id, error }] };
}

/** Why a command that has been applied to the run was not carried out. */
export function commandRefusal({ start, commands }: Run, commandId: string): Failure | undefined {
  const answered = commands?.find(({ id }) => id === commandId);
  return answered ? answered.error : { code: 'RUN_ENDED', message: `Run ${start.id} has ended.` };
}
