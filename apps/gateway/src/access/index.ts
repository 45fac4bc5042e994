import { isLoopback, type Config } from '@pawl/config';
import { messageOf, PawlError } from '@pawl/kernel';
import type { Secrets } from '@pawl/secrets';
import type { Authenticator } from './authenticator.ts';
import { Bearer } from './bearer.ts';
import { Local } from './local.ts';
import { StaticTokens } from './static-tokens.ts';

export interface AccessOptions {
  /** For a gateway that serves one command, whose user has no token but their own. */
  readonly private?: boolean;
}

/** Throws `INVALID_CONFIG` rather than open a gateway that anyone, or nobody, could use. */
export async function authenticatorFor(
  { auth, host, cors, publicURL }: Pick<Config, 'auth' | 'host' | 'cors' | 'publicURL'>,
  secrets: Secrets,
  options: AccessOptions,
): Promise<Authenticator> {
  if (!auth) {
    if (isLoopback(host)) return new Local(cors?.origins);
    throw new PawlError(
      'INVALID_CONFIG',
      `The gateway has no authentication, so it listens on loopback only, not on ${host}. Add auth to pawl.yaml, or unset PAWL_HOST.`,
    );
  }
  const tokens = new StaticTokens(auth.tokens, secrets);
  if (!options.private) {
    await tokens.check();
    await checkClientSecret(auth.oidc?.secretRef, secrets);
  }
  const issuer = auth.oidc && new (await import('./issuer.ts')).Issuer(auth.oidc, secrets);
  return new Bearer(tokens, issuer, publicURL);
}

async function checkClientSecret(secretRef: string | undefined, secrets: Secrets): Promise<void> {
  if (secretRef === undefined) return;
  await secrets.read(secretRef).catch((error: unknown) => {
    throw new PawlError('INVALID_CONFIG', `auth.oidc: ${messageOf(error)}`);
  });
}
