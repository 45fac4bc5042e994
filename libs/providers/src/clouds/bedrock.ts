import { readVariable, type Environment } from '@pawl/secrets';
import { CallFailure } from '../failure.ts';
import { decodeEventStream } from './bedrock-stream.ts';
import { claudeBody } from './claude.ts';
import { namedURLs, pathBelow, withPath, type CloudCall, type FindRoute } from './cloud.ts';
import { loadSdk, readKeyVariable } from './credentials.ts';

/** A region's form is checked because `bedrock-runtime.s3.amazonaws.com` would be somebody's bucket. */
const HOST =
  /^(bedrock-runtime(?:-fips)?|bedrock-mantle)\.([a-z]{2}(?:-[a-z]+){1,2}-\d{1,2})\.(?:amazonaws\.com|api\.aws)$/;
const ENDPOINT_VARIABLE = 'AWS_ENDPOINT_URL_BEDROCK_RUNTIME';
const PACKAGES = '@aws-sdk/credential-provider-node @smithy/core @smithy/signature-v4';

export interface Site {
  /** The name that requests are signed for. */
  readonly service: string;
  readonly region: string | undefined;
  /** What `baseURL` has after the service's own URL. */
  readonly path: string;
}

export function bedrockSite(url: URL, env: Environment): Site | undefined {
  const [, name, region] = url.protocol === 'https:' ? (HOST.exec(url.host) ?? []) : [];
  const bases = name ? [withPath(url, '')] : namedURLs(env, ENDPOINT_VARIABLE);
  const path = bases.map((base) => pathBelow(base, url)).find((below) => below !== undefined);
  if (path === undefined) return undefined;
  return {
    service: name === 'bedrock-mantle' ? name : 'bedrock',
    region: region ?? readVariable(env, 'AWS_REGION') ?? readVariable(env, 'AWS_DEFAULT_REGION'),
    path,
  };
}

export const findBedrock: FindRoute = ({ target: { provider, model }, url, env, hasKey }) => {
  const site = provider === 'gemini' ? undefined : bedrockSite(url, env);
  if (!site) return undefined;
  // Bedrock serves the makers' own APIs below other paths, such as `/openai/v1`.
  const invokes = provider === 'anthropic' && site.service === 'bedrock' && site.path === '';
  return {
    url,
    open: async () => ({
      ...(invokes && (await invoking(model))),
      ...(!hasKey && (await signIn(site, env))),
    }),
  };
};

async function invoking(model: string): Promise<CloudCall> {
  const sdk = await loadSdk('Bedrock', PACKAGES, () => import('@smithy/core/event-streams'));
  return {
    versionHeader: 'anthropic-version',
    rewrite: ({ body: { stream, ...body } }, headers) => ({
      path: `/model/${encodeURIComponent(model)}/${stream ? 'invoke-with-response-stream' : 'invoke'}`,
      body: {
        // Bedrock reads betas from the body alone.
        anthropic_beta: headers['anthropic-beta']?.split(',').map((beta) => beta.trim()),
        ...claudeBody(body, headers),
      },
    }),
    eventStream: {
      type: 'application/vnd.amazon.eventstream',
      decode: (body) => decodeEventStream(sdk, body),
    },
  };
}

async function signIn({ service, region }: Site, env: Environment): Promise<CloudCall> {
  const key = readKeyVariable(env, 'AWS_BEARER_TOKEN_BEDROCK');
  if (key) return { headers: { authorization: `Bearer ${key}` }, secrets: [key] };
  if (region === undefined)
    throw new CallFailure('bad_request', `Set AWS_REGION to the region of ${ENDPOINT_VARIABLE}.`);
  const { signWithChain } = await loadSdk('Bedrock', PACKAGES, () => import('./aws-signing.ts'));
  return signWithChain(service, region, env);
}
