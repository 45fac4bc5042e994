import { Command } from 'commander';
import { cases } from './commands/cases.ts';
import { conversations } from './commands/conversations.ts';
import { deadLetters } from './commands/dead-letters.ts';
import { demo } from './commands/demo.ts';
import { dev } from './commands/dev.ts';
import { doctor } from './commands/doctor.ts';
import { erase } from './commands/erase.ts';
import { fleet } from './commands/fleet.ts';
import { init } from './commands/init.ts';
import { message } from './commands/message.ts';
import { pauses } from './commands/pauses.ts';
import { publish } from './commands/publish.ts';
import { run } from './commands/run.ts';
import { runs } from './commands/runs.ts';
import { schedules } from './commands/schedules.ts';
import { serve } from './commands/serve.ts';
import { signal } from './commands/signal.ts';
import { tasks } from './commands/tasks.ts';
import { templates } from './commands/templates.ts';
import { usage } from './commands/usage.ts';
import { validate } from './commands/validate.ts';
import { printable } from './terminal/text.ts';

const COMMANDS = [
  demo,
  init,
  dev,
  serve,
  validate,
  publish,
  run,
  runs,
  conversations,
  erase,
  tasks,
  signal,
  message,
  templates,
  cases,
  schedules,
  deadLetters,
  pauses,
  usage,
  fleet,
  doctor,
];

/** Every command and option. Making it starts nothing. */
export function createProgram(version: string): Command {
  const program = new Command('pawl')
    .description('Runs AI agents as durable jobs. Begin with "pawl demo".')
    .version(version)
    .configureOutput({ outputError: (message, write) => write(printable(message)) })
    .exitOverride();
  for (const addTo of COMMANDS) addTo(program);
  return program;
}
