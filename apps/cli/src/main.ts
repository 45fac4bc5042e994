#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { serve } from './commands/serve.ts';
import { exit, exitCodeOf, USAGE } from './exit.ts';
import { report } from './output.ts';

const program = new Command('pawl').description('Runs AI agents as durable jobs.').exitOverride();
for (const add of [serve]) add(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : USAGE;
  else {
    report(error);
    process.exitCode = exitCodeOf(error);
  }
}
await exit();
