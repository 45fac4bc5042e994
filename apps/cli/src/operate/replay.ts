import { PawlError } from '@pawl/kernel';
import type { TrialSpec } from '@pawl/runtime';
import type { Command } from 'commander';
import { loadConfig } from '../config.ts';
import { read } from '../connection/connection.ts';
import { isPath } from '../definitions.ts';
import { FAILED } from '../exit.ts';
import { printAs } from '../terminal/output.ts';

export function addReplay(group: Command): void {
  group
    .command('replay')
    .description("decide a run's recorded inputs again, calling nothing, and show the first divergence")
    .argument('<id-or-file>', 'a run, or a file from "runs export"; a file has a dot or a slash in its name')
    .option('--spec <file>', 'put this spec in the place of the recorded one')
    .option('--json', 'print { runId, events, divergence }')
    .action(async (target: string, options: { spec?: string; json?: boolean }) => {
      const { checkJournal, readJournal, replayJournal } = await import('@pawl/runtime');
      const spec = options.spec === undefined ? undefined : await trialSpec(options.spec);
      const journal = isPath(target)
        ? await readJournal(target)
        : checkJournal(await read(({ runs }) => runs.journal(target)), `What the gateway has of ${target}`);

      const replay = replayJournal(journal, spec);
      if (replay.divergence) process.exitCode = FAILED;
      printAs(
        options,
        replay,
        ({ runId, events, divergence }) =>
          divergence?.message ?? `Run ${runId} replays as recorded: ${events} events, no divergence.`,
      );
    });
}

async function trialSpec(path: string): Promise<TrialSpec> {
  const [file, another] = await (await import('@pawl/config')).readDefinitions([path]);
  if (!file || another)
    throw new PawlError('INVALID_INPUT', `${path} must be a file, or a folder with one spec.`);
  return { ...file, defaults: (await loadConfig()).defaults };
}
