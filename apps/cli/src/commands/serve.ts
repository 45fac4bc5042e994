import { setFlagsFromString } from 'node:v8';
import { PawlError, PROVIDERS } from '@pawl/kernel';
import { Argument, type Command } from 'commander';
import { loadConfig } from '../config.ts';
import { SERVICES, type Service } from '../launch.ts';
import { names } from '../names-option.ts';
import { seconds } from '../number-option.ts';
import { serveUntilSignal } from '../serve-until-signal.ts';
import { GRACE_MS } from '../signals.ts';
import { jsonLog } from '../terminal/logs.ts';

interface Options {
  readonly providers?: string[];
  readonly namespaces?: string[];
  readonly grace?: number;
}

const LONGEST_GRACE_SECONDS = 86_400;

/** V8 lets garbage reach three times the live heap. A service's is small, so collecting it sooner costs little. */
const HEAP_GROWTH = '--heap-growing-percent=100';

export function serve(program: Command): void {
  program
    .command('serve')
    .description('run services until a signal stops them, with JSON logs')
    .addArgument(new Argument('<service...>', 'the services of this process').choices([...SERVICES, 'all']))
    .option(
      '--providers <name...>',
      `with model: take only the calls to these (${PROVIDERS.join(', ')})`,
      names,
    )
    .option('--namespaces <name...>', 'with tool: take only the calls to these', names)
    .option(
      '--grace <time>',
      `how long a stop waits for work in flight (default: ${GRACE_MS / 1000}s)`,
      seconds,
    )
    .action(async (chosen: (Service | 'all')[], options: Options) => {
      const config = await loadConfig();
      const services = chosen.flatMap((name) => (name === 'all' ? SERVICES : name));
      check(services, options);
      setFlagsFromString(HEAP_GROWTH);
      const { providers, namespaces, grace } = options;
      const graceMs = grace && grace * 1000;
      await serveUntilSignal({ config, services, providers, namespaces, graceMs, log: await jsonLog() });
    });
}

function check(services: readonly Service[], { providers, namespaces, grace = 0 }: Options): void {
  const refuse = (message: string): never => {
    throw new PawlError('INVALID_INPUT', message);
  };
  if (providers && !services.includes('model')) refuse('--providers needs the service "model".');
  if (namespaces && !services.includes('tool')) refuse('--namespaces needs the service "tool".');
  if (grace > LONGEST_GRACE_SECONDS) refuse('--grace can be one day at most.');
  const unknown = providers?.find((name) => !PROVIDERS.some((known) => known === name));
  if (unknown !== undefined) refuse(`There is no provider "${unknown}". There are: ${PROVIDERS.join(', ')}.`);
}
