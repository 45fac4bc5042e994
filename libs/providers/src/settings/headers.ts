import type { ModelTarget } from '@pawl/kernel';
import { createSecrets, secretError, type Environment } from '@pawl/secrets';
import type { Endpoint } from '../endpoint.ts';

type Headers = Pick<Endpoint, 'headers' | 'secrets'>;

/** The endpoint with the spec's headers over its own. */
export async function withHeaders(
  endpoint: Endpoint,
  target: ModelTarget,
  env: Environment,
): Promise<Endpoint> {
  if (!target.headers) return endpoint;
  const { headers, secrets } = await readHeaders(target, env);
  return {
    ...endpoint,
    headers: { ...endpoint.headers, ...headers },
    secrets: [...endpoint.secrets, ...secrets],
  };
}

/** Throws `SECRET_ERROR` if a secret is missing, or cannot be a header's value. */
export async function readHeaders({ headers = {} }: ModelTarget, env: Environment): Promise<Headers> {
  const read = new Map<string, string>();
  const secrets: string[] = [];
  for (const [name, given] of Object.entries(headers)) {
    const value = typeof given === 'string' ? given : await readSecret(given.secretRef, name, env);
    read.set(name, value);
    // A server may quote a token without the `Bearer` before it.
    if (typeof given !== 'string') secrets.push(value, value.replace(/^\S+ +/, ''));
  }
  return { headers: Object.fromEntries(read), secrets };
}

async function readSecret(ref: string, header: string, env: Environment): Promise<string> {
  const value = await createSecrets(env).read(ref);
  if (/^[ -~]+$/.test(value)) return value;
  throw secretError(
    `The secret ${ref}, for the header ${header}, holds a line break or a character outside ASCII. Store the value alone.`,
  );
}
