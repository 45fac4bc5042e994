import { PawlClient } from '@pawl/client';
import type { Command } from 'commander';
import { loadConfig } from '../config.ts';
import { SERVICES } from '../launch.ts';
import { serveUntilSignal } from '../serve-until-signal.ts';
import { readableLog as log } from '../terminal/logs.ts';

export function dev(program: Command): void {
  program
    .command('dev')
    .description('run every service and the console, and publish definitions whenever they change')
    .action(async () => {
      const config = await loadConfig();
      const { Republisher } = await import('../republisher.ts');
      await serveUntilSignal({ config, log, services: SERVICES }, (url) =>
        new Republisher(config, new PawlClient({ url }), log).start(),
      );
    });
}
