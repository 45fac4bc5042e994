import { once } from 'node:events';
import { messageOf, PawlError } from '@pawl/kernel';
import { readVariable, secretError, type Environment } from '@pawl/secrets';
import { BOUNDED, CallFailure } from '../failure.ts';

export const SIGN_IN_TIMEOUT_MS = 60_000;

/** An SDK's message may quote a key file or a token endpoint's answer, so only these are taken from it. */
const KNOWN_CAUSES =
  /\b(AADSTS\d+|invalid_(grant|client|request|scope|target)|(unauthorized_client|access_denied)|E(NOENT|ACCES|CONNREFUSED|CONNRESET|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH)|network_error|temporarily_unavailable|server_error)\b/g;
const PASSING_CAUSE =
  /^E(?!NOENT|ACCES)[A-Z_]+$|network_error|temporarily_unavailable|server_error|Throttling/;

/** Imports an optional peer, or says what to install. */
export async function loadSdk<T>(neededBy: string, packages: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new PawlError('INVALID_CONFIG', `${neededBy} needs an SDK beside pawl: npm install ${packages}`);
  }
}

export function checkHeaderValue(key: string, owner: string): string {
  if (/^[ -~]+$/.test(key)) return key;
  throw secretError(
    `The key for ${owner} holds a line break or a character outside ASCII. Store the key alone.`,
  );
}

export function readKeyVariable(env: Environment, variable: string): string | undefined {
  const key = readVariable(env, variable);
  return key && checkHeaderValue(key, variable);
}

/** Keeps an SDK's credential objects, which cache and renew their tokens, for as long as they work. */
export class CredentialSources<Source> {
  private readonly sources = new WeakMap<Environment, Map<string, Source>>();

  constructor(
    private readonly cloud: string,
    private readonly advice: string,
  ) {}

  /** Throws a `CallFailure` that holds nothing secret. */
  async read<T>(
    env: Environment,
    key: string,
    create: () => Source,
    use: (source: Source) => Promise<T>,
  ): Promise<T> {
    const timeout = AbortSignal.timeout(SIGN_IN_TIMEOUT_MS);
    try {
      const sources = this.sources.get(env) ?? new Map<string, Source>();
      const source = sources.get(key) ?? create();
      this.sources.set(env, sources.set(key, source));
      return await unlessAborted(use(source), timeout);
    } catch (error) {
      this.forget(env);
      throw this.failureOf(error, timeout.aborted);
    }
  }

  forget(env: Environment): void {
    this.sources.delete(env);
  }

  private failureOf(error: unknown, timedOut: boolean): Error {
    if (error instanceof CallFailure || error instanceof PawlError) return error;
    const { name, code, status, $metadata } = Object(error) as SdkError;
    const httpStatus = Number(status ?? $metadata?.httpStatusCode ?? 0);
    const causes = new Set([
      ...(name !== undefined && /^[A-Za-z]{6,48}$/.test(name) ? [name] : []),
      ...(httpStatus > 0 ? [`HTTP ${httpStatus}`] : []),
      ...(`${String(code)} ${messageOf(error)}`.match(KNOWN_CAUSES) ?? []),
    ]);
    const detail = `No ${this.cloud} credentials could be had (${[...causes].join(', ') || 'no known cause'}).`;
    const passing = timedOut || httpStatus >= 500 || httpStatus === 429;
    if (passing || [...causes].some((cause) => PASSING_CAUSE.test(cause)))
      return new CallFailure('unavailable', detail, { retry: 'transient' });
    // A chain reports a metadata service that was briefly away as having no credentials at all.
    return new CallFailure('credentials', `${detail} ${this.advice}`, BOUNDED);
  }
}

interface SdkError {
  readonly name?: string;
  readonly code?: unknown;
  readonly status?: unknown;
  readonly $metadata?: { readonly httpStatusCode?: number };
}

/** Stops waiting for work that takes no signal. */
export async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const settled = new AbortController();
  const aborted = signal.aborted ? Promise.resolve() : once(signal, 'abort', { signal: settled.signal });
  try {
    return await Promise.race([work, aborted.then(() => Promise.reject(signal.reason as Error))]);
  } finally {
    settled.abort();
  }
}
