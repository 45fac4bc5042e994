import { PawlError } from '@pawl/kernel';
import type { Check, Finding } from './check.ts';
import { capacity } from './checks/capacity.ts';
import { clock } from './checks/clock.ts';
import { dataFolder } from './checks/data-folder.ts';
import { gateway } from './checks/gateway.ts';
import { mcp } from './checks/mcp.ts';
import { nats } from './checks/nats.ts';
import { openapi } from './checks/openapi.ts';
import { postgres } from './checks/postgres.ts';
import { redis } from './checks/redis.ts';
import { relay } from './checks/relay.ts';
import { replicas } from './checks/replicas.ts';
import { secrets } from './checks/secrets.ts';
import { streams } from './checks/streams.ts';
import { sync } from './checks/sync.ts';
import { workers } from './checks/workers.ts';
import type { Installation } from './installation.ts';

const CHECKS: Record<string, Check> = {
  gateway,
  'data-folder': dataFolder,
  nats,
  streams,
  capacity,
  replicas,
  sync,
  clock,
  relay,
  redis,
  postgres,
  workers,
  secrets,
  mcp,
  openapi,
};

export type Report = (Finding & { readonly check: string })[];

/** Runs every check. If one error stops several, the first fails and the others are reported as unknown. */
export async function runChecks(installation: Installation): Promise<Report> {
  const firstCheckByError = new Map<PawlError, string>();
  const report: Report = [];
  for (const [check, runCheck] of Object.entries(CHECKS)) {
    const findings = await runCheck(installation).catch((error: unknown): Finding[] => {
      if (!(error instanceof PawlError)) throw error;
      const first = firstCheckByError.get(error);
      if (first) return [{ status: 'unknown', message: `Not checked, because the ${first} check failed.` }];
      firstCheckByError.set(error, check);
      return [{ status: 'fail', message: error.message }];
    });
    report.push(...findings.map((finding) => ({ check, ...finding })));
  }
  return report;
}
