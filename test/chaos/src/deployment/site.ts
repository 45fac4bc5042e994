import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Ledger } from '../ledger/ledger.ts';
import type { Outside } from '../outside/outside.ts';
import { AGENTS, modelsOf, specOf } from '../scenarios.ts';

export const LEASE_SECONDS = 3;
/** A worker must get round all its jobs within a lease, and this one is a tenth of the default. */
const SLOTS = { model: 24, tool: 24 };

/** What the processes of one trial share. */
export interface Site {
  /** Holds the configuration and the logs. */
  readonly folder: string;
  /** The runs that will be offered. */
  readonly ids: readonly string[];
  readonly outside: Outside;
  readonly ledger: Ledger;
}

/** Writes the definitions and `pawl.yaml`. YAML includes JSON. */
export async function writeProject({ folder, ids, outside }: Site, replicas: number): Promise<void> {
  await mkdir(join(folder, 'agents'), { recursive: true });
  for (const agent of AGENTS) await writeFile(join(folder, 'agents', `${agent}.md`), specOf(agent));
  for (const { file, source } of ids.flatMap(modelsOf)) await writeFile(join(folder, 'agents', file), source);
  const config = {
    definitions: ['agents'],
    connectors: [resolve('test/chaos/connector.mjs')],
    defaults: { provider: 'openai', model: 'scripted', baseURL: outside.modelUrl, secretRef: 'MODEL' },
    workflows: { inlineTools: ['shop', 'agent'] },
    leaseSeconds: LEASE_SECONDS,
    slots: SLOTS,
    streams: { replicas },
  };
  await writeFile(join(folder, 'pawl.yaml'), JSON.stringify(config));
}
