import { loadConfig } from '@pawl/config';
import { Argument, type Command } from 'commander';
import { launch, SERVICES, type Service } from '../launch.ts';
import { nextSignal } from '../signals.ts';

const GRACE_MS = 25_000;

export function serve(program: Command): void {
  program
    .command('serve')
    .description('run services until a signal stops them, with JSON logs')
    .addArgument(new Argument('<service...>').choices([...SERVICES, 'all']))
    .action(async (names: (Service | 'all')[]) => {
      const stopped = nextSignal();
      const config = await loadConfig(process.env, process.cwd());
      const log = (await import('pino')).pino();
      const services = names.flatMap((name) => (name === 'all' ? SERVICES : name));
      const host = await launch({ config, log, services });
      log.info({ url: host.url, services }, 'listening');
      await Promise.race([
        stopped,
        host.ready.then(() => log.info({ url: host.url, services }, 'ready')).then(() => stopped),
      ]);
      await host.stop(GRACE_MS);
      log.info({}, 'stopped');
    });
}
