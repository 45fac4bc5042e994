import type { AgentSpec } from '@pawl/agent';
import { isJsonObject, PawlError } from '@pawl/kernel';
import { loadDefinitions } from '@pawl/project';
import { checkKey, readHeaders } from '@pawl/providers';
import { createSecrets } from '@pawl/secrets';
import type { Check, Finding } from '../check.ts';
import type { Installation } from '../installation.ts';

interface RequiredSecret {
  readonly by: string;
  /** Throws a `PawlError` that says what is missing, and never shows a value. */
  readonly read: () => Promise<unknown>;
}

const MOST_NAMED = 5;

/** Reads the secrets as a service in this environment would. It calls no provider. */
export const secrets: Check = async (installation) => {
  const { config } = installation;
  if (installation.isRemote) return [];
  const files = await loadDefinitions(config.definitions, [config.defaults], config);
  const store = await installation.store();
  const specs = installation.specsOf([...files, ...(store?.definitions ?? [])]);
  const needs = [...secretsOfSettings(config, ''), ...specs.flatMap(secretsOfSpec)];

  const findings = await missing(needs, installation, store !== undefined);
  if (findings.length === 0) {
    const message =
      needs.length > 0
        ? `Nothing is missing for ${names(needs.map(({ by }) => by))}.`
        : 'None is needed yet.';
    findings.push({ status: 'ok', message });
  }
  const foreign = specs.filter(({ spec }) => !spec).map(({ ref }) => ref);
  if (foreign.length > 0) {
    const message = `The defaults here leave ${names(foreign)} incomplete, so the keys needed are not known.`;
    findings.push({ status: 'unknown', message, fix: "Run this with the reducer's pawl.yaml." });
  }
  if (!store) {
    const elsewhere =
      config.natsUrl === undefined ? 'The store is in PostgreSQL' : 'The store awaits its upgrade';
    const reason = installation.isEmbedded ? 'Another process has the store' : elsewhere;
    const message = `${reason}, so only the configured specs were looked at.`;
    findings.push({ status: 'unknown', message });
  }
  return findings;
};

function secretsOfSpec({ ref, spec }: { ref: string; spec?: AgentSpec }): RequiredSecret[] {
  return (spec ? [spec, ...(spec.fallbacks ?? [])] : []).map((target, index) => ({
    by: index === 0 ? ref : `fallback ${index} of ${ref}`,
    read: () => checkKey(target, process.env).then(() => readHeaders(target, process.env)),
  }));
}

/** Wherever the configuration names a secret, the key is `secretRef`. */
function secretsOfSettings(value: unknown, path: string): RequiredSecret[] {
  if (!Array.isArray(value) && !isJsonObject(value)) return [];
  return Object.entries(value).flatMap(([key, member]: [string, unknown]) =>
    key === 'secretRef' && typeof member === 'string'
      ? [{ by: path + key, read: () => createSecrets(process.env).read(member) }]
      : secretsOfSettings(member, `${path}${key}.`),
  );
}

/** It is a failure only where the services would run with this command's environment. */
async function missing(
  needs: readonly RequiredSecret[],
  { isEmbedded }: Installation,
  hasStore: boolean,
): Promise<Finding[]> {
  const byProblem = new Map<string, string[]>();
  for (const { by, read } of needs) {
    await read().catch((error: unknown) => {
      if (!(error instanceof PawlError)) throw error;
      byProblem.set(error.message, [...(byProblem.get(error.message) ?? []), by]);
    });
  }
  return [...byProblem].map(([fix, needers]) => {
    const message = `No usable secret here for ${names(needers)}.`;
    return isEmbedded && hasStore
      ? { status: 'fail', message, fix }
      : { status: 'warn', message: `${message} Only the process that uses it needs it.`, fix };
  });
}

function names(all: readonly string[]): string {
  const more = all.length - MOST_NAMED;
  return all.slice(0, MOST_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
