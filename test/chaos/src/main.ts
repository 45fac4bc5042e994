import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '@pawl/kernel';
import { ensureServers } from '@pawl/servers';
import { isViolation } from './ledger/finding.ts';
import { findNodeHosts, rerunInNetwork } from './network.ts';
import { readOptions, type Options } from './options.ts';
import { report } from './report.ts';
import { trial } from './trial.ts';

// `npm run chaos`: exits 0 only if the audit finds no violation.

const options = readOptions();
try {
  if (options.partitions && !findNodeHosts()) process.exitCode = await rerunInNetwork();
  else await tryAndReport(options);
} catch (error) {
  console.error(messageOf(error));
  // Whatever a failed start left running dies with this process.
  process.exit(1);
}

async function tryAndReport(options: Options): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'pawl-chaos-'));
  const { embedded, runs, faults, seed } = options;
  console.log(`${embedded ? 'Embedded' : 'Mesh'}: ${runs} runs, ${faults} faults, seed ${seed}\n`);
  try {
    if (!embedded) await ensureServers();
    const outcome = await trial(options, folder);
    console.log(`${report(outcome)}\n`);
    if (outcome.findings.some(isViolation)) throw new Error('The guarantee was broken.');
  } catch (cause) {
    throw new Error(`${messageOf(cause)}\nThe logs are in ${folder}.`, { cause });
  }
  console.log(`No violation, in ${Math.round(process.uptime())} s.`);
  await rm(folder, { recursive: true });
}
