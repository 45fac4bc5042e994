import type { ErasureRequest } from '@pawl/client';
import type { Command } from 'commander';
import { reportErasure, withErasingConnection, withErasureWait } from '../operate/erasure.ts';
import { contextOption } from '../operate/filter.ts';

export function erase(program: Command): void {
  withErasureWait(program.command('erase'))
    .description('erase every run of a tenant, or with a value of a search key, for good')
    .addOption(
      contextOption('the runs with this tenant or search key; may be repeated').makeOptionMandatory(),
    )
    .action(async ({ context, wait }: ErasureRequest & { wait: number }) => {
      const erasure = await withErasingConnection((connection) =>
        connection.use((pawl) => pawl.erase({ context }, { waitSeconds: wait })),
      );
      reportErasure(`${erasure.runs} ${erasure.runs === 1 ? 'run' : 'runs'}`, erasure);
    });
}
