import { appendFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Chance } from './chance.ts';
import { CHAT_AGENTS, RUNS_A_CHAT } from './chats.ts';
import { startEmbedded } from './deployment/embedded.ts';
import { startMesh } from './deployment/mesh.ts';
import { drain } from './drain.ts';
import { planFaults, type Fault } from './faults.ts';
import { auditCalls } from './ledger/audit-calls.ts';
import { auditChats } from './ledger/audit-chats.ts';
import { auditRuns } from './ledger/audit-runs.ts';
import type { Finding } from './ledger/finding.ts';
import { Ledger } from './ledger/ledger.ts';
import type { Options } from './options.ts';
import { startOutside } from './outside/outside.ts';
import { People } from './outside/people.ts';
import { ROOT_AGENTS } from './scenarios.ts';
import { storm } from './storm.ts';

export interface Outcome {
  readonly faults: readonly Fault[];
  readonly findings: readonly Finding[];
}

/** No fault, with the wait before it, takes longer. */
const SECONDS_A_FAULT = 27;

/** Starts Pawl, offers it runs while faults strike, lets it drain, and audits. Logs go into `folder`. */
export async function trial(options: Options, folder: string): Promise<Outcome> {
  const { runs, drainSeconds } = options;
  const chance = new Chance(options.seed);
  const ids = chance.deal(ROOT_AGENTS, runs, 'runs').map((agent, index) => `${agent}-${index + 1}`);
  const chatIds = chance
    .deal(Object.values(CHAT_AGENTS), Math.ceil(runs / RUNS_A_CHAT), 'chats')
    .map((agent, index) => `${agent}-${index + 1}`);
  const ledger = new Ledger();
  const outside = await startOutside(ledger, chance);
  const site = { folder, ids, outside, ledger };
  const services = options.together ? ['all', 'all', 'all'] : undefined;
  const deployment = await (options.embedded ? startEmbedded(site) : startMesh(site, services));
  const over = new AbortController();
  try {
    await deployment.ready();
    void new People(deployment.gateways, ledger, chance).work(over.signal);

    const faults = planFaults(deployment.roles, options.faults, chance);
    const deadline = AbortSignal.timeout((faults.length * SECONDS_A_FAULT + drainSeconds) * 1000);
    const onFault = ({ kind, victim, ms }: Fault): void => {
      const line = `${new Date().toISOString()} ${kind} of ${victim.name} for ${Math.round(ms)} ms`;
      appendFileSync(join(folder, 'faults.log'), `${line}\n`);
      console.error(`${line}; ${ledger.accepted.size} runs accepted`);
    };
    await storm(deployment, { ids, chatIds, faults, chance, ledger, deadline, onFault });

    console.error('The faults are over. Draining.');
    const accepted = [...ledger.accepted, ...ledger.messages.keys()];
    const evidence = await drain(deployment, accepted, AbortSignal.timeout(drainSeconds * 1000));
    await writeFile(join(folder, 'ledger.json'), JSON.stringify({ ledger, evidence }, withCollections));
    return {
      faults,
      findings: [auditRuns, auditCalls, auditChats].flatMap((audit) => audit(ledger, evidence)),
    };
  } finally {
    over.abort();
    await deployment.stop();
    await outside.close();
  }
}

function withCollections(_: string, value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set ? [...value] : value;
}
