import { rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import { loadConfig } from '../config.ts';
import { Connection } from '../connection/connection.ts';
import { scriptedModel } from '../demo/scripted-model.ts';
import { EXAMPLE, EXAMPLE_DIR } from '../example.ts';
import type { Approver } from '../follow/approvals.ts';
import { printEnding, followToEnd } from '../follow/follow-run.ts';
import { SERVICES } from '../launch.ts';
import { nextSignal } from '../signals.ts';
import { print } from '../terminal/output.ts';

const INTRODUCTION = `A refund agent, run by Pawl's real services and tools in a temporary folder.
The model and the approver are scripted, and the token counts are estimates.

Customer: ${EXAMPLE.prompt}
`;

const NEXT_STEPS = `
To run the same agent on a real model, with you as the approver:
  pawl init my-agent && cd my-agent
  ANTHROPIC_API_KEY=… pawl run refund --prompt "Order A-1042 arrived cracked."`;

const scriptedApprover: Approver = () =>
  Promise.resolve({ action: 'approve', comment: 'A scripted decision.' });

export function demo(program: Command): void {
  program
    .command('demo')
    .description('run an example agent against a scripted model; needs no key')
    .action(async () => {
      // The example brings its own configuration. No variable of the user's has a say, even a broken one.
      for (const name of Object.keys(process.env)) if (name.startsWith('PAWL_')) process.env[name] = '';
      const signalled = nextSignal();
      const dataDir = await mkdtemp(join(tmpdir(), 'pawl-demo-'));
      process.once('exit', () => rmSync(dataDir, { recursive: true, force: true }));
      const example = await loadConfig({ PAWL_DATA_DIR: dataDir }, EXAMPLE_DIR);
      const config = { ...example, defaults: { ...example.defaults, model: 'scripted-model' } };

      print(INTRODUCTION);
      await Connection.during({ config, services: SERVICES, provider: scriptedModel }, async (connection) => {
        const { id } = await connection.use(({ runs }) =>
          runs.start({ type: 'agent:run', input: EXAMPLE, id: 'demo' }),
        );
        const run = await followToEnd(connection, id, scriptedApprover, signalled);
        if (!run) return;
        printEnding(run, {});
        print(NEXT_STEPS);
      });
    });
}
