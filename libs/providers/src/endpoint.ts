import { unescape } from 'node:querystring';
import type { ModelTarget, ProviderName } from '@pawl/kernel';
import { createSecrets, readVariable, secretError, type Environment } from '@pawl/secrets';
import { CallFailure } from './failure.ts';

/** Where a call goes and as whom. Nothing that an SDK reads from the environment has a part in it. */
export interface Endpoint {
  readonly origin: string;
  /** Without a closing slash. */
  readonly basePath: string;
  /** Empty, or with its `?`. */
  readonly query: string;
  readonly headers: Readonly<Record<string, string>>;
  /** What no message may show. */
  readonly secrets: readonly string[];
}

interface Service {
  readonly baseURL: string;
  readonly keyVariables: readonly string[];
  readonly headers?: Record<string, string>;
  readonly authorize: (key: string) => Record<string, string>;
}

const bearer: Service['authorize'] = (key) => ({ authorization: `Bearer ${key}` });

const SERVICES: Record<ProviderName, Service> = {
  anthropic: {
    baseURL: 'https://api.anthropic.com',
    keyVariables: ['ANTHROPIC_API_KEY'],
    headers: { 'anthropic-version': '2026-10-21' },
    authorize: bearer,
  },
  openai: { baseURL: 'https://api.openai.com/v1', keyVariables: ['OPENAI_API_KEY'], authorize: bearer },
  gemini: {
    baseURL: 'https://generativelanguage.googleapis.com',
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    authorize: (key) => ({ 'x-goog-api-key': key }),
  },
};

const HEADERS = { accept: 'application/json', 'content-type': 'application/json', 'user-agent': 'pawl' };

export async function resolveEndpoint(target: ModelTarget, env: Environment): Promise<Endpoint> {
  const service = SERVICES[target.provider];
  const url = parseBaseURL(target.baseURL ?? service.baseURL);
  const key = await readKey(target, env);
  if (key !== undefined && !/^[ -~]+$/.test(key)) {
    throw secretError(
      `The key for ${target.provider} holds a line break or a character outside ASCII. Store the key alone.`,
    );
  }

  const login = [url.username, url.password].map((part) => unescape(part));
  const basic = login.some(Boolean) ? Buffer.from(login.join(':')).toString('base64') : '';
  return {
    origin: url.origin,
    basePath: url.pathname.replace(/\/$/, ''),
    query: url.search,
    headers: {
      ...HEADERS,
      ...service.headers,
      ...(basic && { authorization: `Basic ${basic}` }),
      ...(key && service.authorize(key)),
    },
    secrets: [key ?? '', basic, ...login, ...querySecrets(url)],
  };
}

/** Throws `SECRET_ERROR` if a call to this target would. It calls nothing. */
export async function checkKey(target: ModelTarget, env: Environment): Promise<void> {
  await resolveEndpoint(target, env);
}

/** Any parameter may be a credential. A short value is hidden only beside its name, or it would match anywhere. */
function querySecrets({ search }: URL): string[] {
  const parameters = search.slice(1).split('&');
  return parameters.flatMap((parameter) => {
    const value = parameter.slice(parameter.indexOf('=') + 1);
    return value.length < 8 ? [parameter] : [value, unescape(value)];
  });
}

function parseBaseURL(baseURL: string): URL {
  const url = URL.parse(baseURL);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new CallFailure('bad_request', 'baseURL must be a URL that starts with http:// or https://.');
}

async function readKey(target: ModelTarget, env: Environment): Promise<string | undefined> {
  if (target.secretRef !== undefined) return createSecrets(env).read(target.secretRef);
  if (target.baseURL !== undefined) return undefined;

  const { keyVariables } = SERVICES[target.provider];
  const key = keyVariables.map((name) => readVariable(env, name)).find(Boolean);
  if (key) return key;
  throw secretError(
    `There is no key for ${target.provider}. Set ${keyVariables.join(' or ')}, or name a secret in secretRef.`,
  );
}
