import type { Environment } from '@pawl/secrets';
import { isAzureHost, isAzureRoot, openaiApi, OPERATION } from '../openai-url.ts';
import type { Request } from '../streams/stream.ts';
import { namedURLs, pathBelow, trimPath, withPath, type CloudCall, type FindRoute } from './cloud.ts';
import { CredentialSources, loadSdk, readKeyVariable } from './credentials.ts';

const ENDPOINT_VARIABLE = 'AZURE_OPENAI_ENDPOINT';
const REASONING_MODEL = /gpt-?[5-9]|\bo[1-9]\b|codex/i;
const DEPLOYMENT = /\/openai\/deployments\/[^/]+$/;

const entra = new CredentialSources<() => Promise<string>>(
  'Entra',
  'Set AZURE_OPENAI_API_KEY, give the model worker an Entra identity, or name a key in secretRef.',
);

/** Anyone can own a host under Azure's domains, so the worker's credentials go only where its variable says. */
export const findAzure: FindRoute = ({ target, url, env, hasKey }) => {
  if (target.provider !== 'openai') return undefined;
  const resource = namedURLs(env, ENDPOINT_VARIABLE)
    .map((named) => withPath(named, named.pathname.replace(/\/(openai|api\/projects)(\/.*)?$/, '')))
    .find((named) => pathBelow(named, url) !== undefined);
  if (!resource && !isAzureHost(url) && !url.searchParams.has('api-version')) return undefined;

  const root = resource ? trimPath(resource) : isAzureHost(url) ? '' : undefined;
  const base = baseOf(url, root, openaiApi(target));
  const denialHint = `Name a key in secretRef. The worker's own credentials go only to ${ENDPOINT_VARIABLE}.`;
  return {
    url: base,
    // The v1 API takes a key as OpenAI does.
    keyHeader: base.searchParams.has('api-version') ? 'api-key' : undefined,
    open: async () => ({
      rewrite: askForReasoning,
      ...(!hasKey && (resource ? await signIn(url, env) : { denialHint })),
    }),
  };
};

/** Keeps a URL that serves the API, and turns any other into its resource's v1 API, which serves both. */
function baseOf(url: URL, root: string | undefined, api: 'responses' | 'chat'): URL {
  const path = trimPath(url).replace(OPERATION, '');
  const v1 = (prefix: string): URL => withPath(url, `${prefix}/openai/v1`, '');
  if (DEPLOYMENT.test(path)) return api === 'chat' ? withPath(url, path) : v1(path.replace(DEPLOYMENT, ''));
  if (path.endsWith('/openai') && url.searchParams.has('api-version'))
    return api === 'responses' ? withPath(url, path) : v1(path.slice(0, -'/openai'.length));
  return root !== undefined && isAzureRoot(path.slice(root.length)) ? v1(root) : withPath(url, path);
}

/** Azure's users report that reasoning must be asked for. A model that does not reason may refuse that. */
function askForReasoning({ path, body }: Request): Request {
  const reasons = 'reasoning' in body || (typeof body.model === 'string' && REASONING_MODEL.test(body.model));
  if (path !== '/responses' || !reasons) return { path, body };
  return { path, body: { include: ['reasoning.encrypted_content'], ...body } };
}

async function signIn({ hostname }: URL, env: Environment): Promise<CloudCall> {
  const key = readKeyVariable(env, 'AZURE_OPENAI_API_KEY');
  if (key) return { headers: { 'api-key': key }, secrets: [key] };

  const sdk = await loadSdk('Azure OpenAI with Entra', '@azure/identity', () => import('@azure/identity'));
  const scope = `https://cognitiveservices.azure.${/\.(?:azure|microsoft)\.(us|cn)$/.exec(hostname)?.[1] ?? 'com'}/.default`;
  const token = await entra.read(
    env,
    scope,
    // Discovery would ask Microsoft's public cloud about the operator's own AZURE_AUTHORITY_HOST.
    () =>
      sdk.getBearerTokenProvider(new sdk.DefaultAzureCredential({ disableInstanceDiscovery: true }), scope),
    (getToken) => getToken(),
  );
  return {
    headers: { authorization: `Bearer ${token}` },
    secrets: [token],
    forgetCredentials: () => entra.forget(env),
  };
}
