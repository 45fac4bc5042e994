import { unescape } from 'node:querystring';
import type { ModelTarget, ProviderName } from '@pawl/kernel';
import { createSecrets, readVariable, secretError, type Environment } from '@pawl/secrets';
import { findAzure } from './clouds/azure.ts';
import { findBedrock } from './clouds/bedrock.ts';
import type { CloudCall, CloudRoute } from './clouds/cloud.ts';
import { checkHeaderValue, unlessAborted } from './clouds/credentials.ts';
import { findVertex } from './clouds/vertex.ts';
import { CallFailure } from './failure.ts';
import { createSend, type Send } from './http/send.ts';
import { OPERATION } from './openai-url.ts';

/** Where a call goes and as whom. The variables of the model makers' SDKs have no part in it. */
export interface Endpoint {
  readonly origin: string;
  /** Without a closing slash. */
  readonly basePath: string;
  /** Empty, or with its `?`. */
  readonly query: string;
  readonly headers: Readonly<Record<string, string>>;
  /** What no message may show. */
  readonly secrets: readonly string[];
  readonly send: Send;
  readonly cloud?: CloudCall;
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

const KEY_HEADER = /^(authorization|(x-|x-goog-)?api-key)$/i;
const HEADERS = { accept: 'application/json', 'content-type': 'application/json', 'user-agent': 'pawl' };

/** On a cloud, this may ask a token endpoint for the worker's credentials. */
export async function resolveEndpoint(
  target: ModelTarget,
  env: Environment,
  signal?: AbortSignal,
): Promise<Endpoint> {
  const service = SERVICES[target.provider];
  const given = parseBaseURL(target.baseURL ?? service.baseURL);
  const route = findCloud(target, given, env);
  const url = route?.url ?? given;
  const key = await readKey(target, env);
  const cloud = route && (await (signal ? unlessAborted(route.open(), signal) : route.open()));

  const login = [url.username, url.password].map((part) => unescape(part));
  const basic = login.some(Boolean) ? Buffer.from(login.join(':')).toString('base64') : '';
  return {
    origin: url.origin,
    basePath: url.pathname.replace(target.provider === 'openai' ? OPERATION : '', '').replace(/\/$/, ''),
    query: url.search,
    headers: {
      ...HEADERS,
      ...service.headers,
      ...(basic && { authorization: `Basic ${basic}` }),
      ...(key && (route?.keyHeader ? { [route.keyHeader]: key } : service.authorize(key))),
    },
    secrets: [key ?? '', basic, ...login, ...querySecrets(url), ...(cloud?.secrets ?? [])],
    send: createSend(env),
    cloud,
  };
}

/** Throws `SECRET_ERROR` if a call to this target would. It calls nothing, so a cloud's own credentials go unchecked. */
export async function checkKey(target: ModelTarget, env: Environment): Promise<void> {
  await readKey(target, env);
}

function findCloud(
  target: ModelTarget & { headers?: object },
  url: URL,
  env: Environment,
): CloudRoute | undefined {
  if (target.baseURL === undefined) return undefined;
  const hasKey =
    target.secretRef !== undefined || Object.keys(target.headers ?? {}).some((name) => KEY_HEADER.test(name));
  const query = { target, url, env, hasKey };
  return findVertex(query) ?? findBedrock(query) ?? findAzure(query);
}

/** Any parameter but Azure's version may be a credential. A short value is hidden only beside its name, or it would match anywhere. */
function querySecrets({ search }: URL): string[] {
  const parameters = search
    .slice(1)
    .split('&')
    .filter((parameter) => !parameter.startsWith('api-version='));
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
  if (target.secretRef !== undefined)
    return checkHeaderValue(await createSecrets(env).read(target.secretRef), target.provider);
  if (target.baseURL !== undefined) return undefined;

  const { keyVariables } = SERVICES[target.provider];
  const key = keyVariables.map((name) => readVariable(env, name)).find(Boolean);
  if (key) return checkHeaderValue(key, target.provider);
  throw secretError(
    `There is no key for ${target.provider}. Set ${keyVariables.join(' or ')}, or name a secret in secretRef.`,
  );
}
