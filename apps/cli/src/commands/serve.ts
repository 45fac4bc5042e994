import { loadConfig } from '@pawl/config';
import { Argument, type Command } from 'commander';
import { SERVICES, type Service } from '../launch.ts';
import { serveUntilSignal } from '../serve-until-signal.ts';
import { jsonLog } from '../terminal/logs.ts';

export function serve(program: Command): void {
  program
    .command('serve')
    .description('run services until a signal stops them, with JSON logs')
    .addArgument(new Argument('<service...>', 'the services of this process').choices([...SERVICES, 'all']))
    .action(async (names: (Service | 'all')[]) => {
      const config = await loadConfig(process.env, process.cwd());
      const services = names.flatMap((name) => (name === 'all' ? SERVICES : name));
      await serveUntilSignal({ config, services, log: await jsonLog() });
    });
}
