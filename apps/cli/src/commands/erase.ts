import type { ErasureRequest } from '@pawl/client';
import { InvalidArgumentError, type Command } from 'commander';
import { reportErasure, withErasingConnection, withErasureWait } from '../operate/erasure.ts';

export function erase(program: Command): void {
  withErasureWait(program.command('erase'))
    .description('erase every run of a tenant, or with a value of a search key, for good')
    .requiredOption(
      '--context <key=value>',
      'the runs with this tenant or search key; may be repeated',
      addMember,
    )
    .action(async ({ context, wait }: ErasureRequest & { wait: number }) => {
      const erasure = await withErasingConnection((connection) =>
        connection.use((pawl) => pawl.erase({ context }, { waitSeconds: wait })),
      );
      reportErasure(`${erasure.runs} ${erasure.runs === 1 ? 'run' : 'runs'}`, erasure);
    });
}

function addMember(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined || Object.hasOwn(earlier, key))
    throw new InvalidArgumentError('It must be a key and its one value, as in customer=c-7.');
  return { ...earlier, [key]: value };
}
