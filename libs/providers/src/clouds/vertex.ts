import type { ModelTarget } from '@pawl/kernel';
import type { Environment } from '@pawl/secrets';
import type { GoogleAuth } from 'google-auth-library';
import { CallFailure } from '../failure.ts';
import { claudeBody } from './claude.ts';
import { namedURLs, pathBelow, withPath, type CloudCall, type FindRoute } from './cloud.ts';
import { CredentialSources } from './credentials.ts';

const HOST = /^(([a-z]+-[a-z]+\d+-)?aiplatform|aiplatform\.(us|eu)\.rep)\.googleapis\.com$/;
/** Only Google's own models lie below these. A custom endpoint would run the code of whoever owns it. */
const LOCATION = /^\/v1(?:beta1)?\/projects\/([\w.-]+)\/locations\/[a-z0-9-]+(\/endpoints\/openapi)?$/;
const SCOPE = 'https://www.googleapis.com/auth/cloud-platform';

const google = new CredentialSources<GoogleAuth>(
  'Google',
  'Set GOOGLE_APPLICATION_CREDENTIALS, attach a service account, or run "gcloud auth application-default login".',
);

export function isVertexHost({ protocol, host }: URL): boolean {
  return protocol === 'https:' && HOST.test(host);
}

export const findVertex: FindRoute = ({ target, url, env, hasKey }) => {
  const bases = isVertexHost(url) ? [withPath(url, '')] : namedURLs(env, 'GOOGLE_VERTEX_BASE_URL');
  const path = bases.map((base) => pathBelow(base, url)).find((below) => below !== undefined);
  const [, project, openapi] = LOCATION.exec(path ?? '') ?? [];
  if (project === undefined || (target.provider === 'openai') !== (openapi !== undefined)) {
    if (!isVertexHost(url) || (hasKey && target.provider === 'openai')) return undefined;
    const ending = target.provider === 'openai' ? '/endpoints/openapi' : '';
    const form = `${url.origin}/v1/projects/PROJECT/locations/LOCATION${ending}`;
    throw new CallFailure('bad_request', `On Vertex, baseURL must be ${form}.`);
  }
  return { url, open: async () => ({ ...rewriting(target), ...(!hasKey && (await signIn(project, env))) }) };
};

function rewriting({ provider, model }: ModelTarget): CloudCall {
  const name = encodeURIComponent(model.replace(/^(publishers\/\w+\/)?models\//, '')).replaceAll('%40', '@');
  switch (provider) {
    case 'anthropic':
      return {
        versionHeader: 'anthropic-version',
        rewrite: ({ body }, headers) => ({
          path: `/publishers/anthropic/models/${name}:${body.stream ? 'streamRawPredict' : 'rawPredict'}`,
          body: claudeBody(body, headers),
        }),
      };
    case 'gemini':
      return {
        rewrite: ({ path, body }) => ({
          path: `/publishers/google/models/${name}${path.slice(path.lastIndexOf(':'))}`,
          body,
        }),
      };
    case 'openai':
      return {};
  }
}

async function signIn(projectId: string, env: Environment): Promise<CloudCall> {
  const { GoogleAuth } = await import('google-auth-library');
  const headers = await google.read(
    env,
    projectId,
    // Without a project, the library would look for one with gcloud and over the network.
    () => new GoogleAuth({ scopes: SCOPE, projectId }),
    async (auth) => Object.fromEntries(await auth.getRequestHeaders()),
  );
  return {
    headers,
    secrets: [headers.authorization?.replace(/^Bearer /, '') ?? ''],
    forgetCredentials: () => google.forget(env),
  };
}
