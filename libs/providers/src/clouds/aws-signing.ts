import { Readable } from 'node:stream';
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import type { Environment } from '@pawl/secrets';
import { Sha256 } from '@smithy/core/checksum';
import { buildQueryString, HttpResponse, type HttpRequest } from '@smithy/core/protocols';
import { SignatureV4 } from '@smithy/signature-v4';
import { createSend } from '../http/send.ts';
import type { CloudCall } from './cloud.ts';
import { checkHeaderValue, CredentialSources, SIGN_IN_TIMEOUT_MS } from './credentials.ts';

const aws = new CredentialSources<ReturnType<typeof defaultProvider>>(
  'AWS',
  'Set AWS_BEARER_TOKEN_BEDROCK, give the model worker keys, a profile or a role, or name an API key in secretRef.',
);

/** Signs requests with the credentials of AWS's default chain. This module imports optional peers. */
export async function signWithChain(service: string, region: string, env: Environment): Promise<CloudCall> {
  const credentials = await aws.read(
    env,
    region,
    () =>
      defaultProvider({
        ignoreCache: true,
        clientConfig: { requestHandler: requestHandler(env) },
        // eslint-disable-next-line @typescript-eslint/no-deprecated -- The chain's own clients take their default region only from here.
        parentClientConfig: { region },
      }),
    (provide) => provide(),
  );
  const { accessKeyId, secretAccessKey, sessionToken } = credentials;
  const secrets = [accessKeyId, secretAccessKey, ...(sessionToken ? [sessionToken] : [])];
  for (const secret of secrets) checkHeaderValue(secret, 'AWS');
  const signer = new SignatureV4({ service, region, credentials, sha256: Sha256 });
  return {
    secrets,
    forgetCredentials: () => aws.forget(env),
    async sign({ method, origin, path, headers, body }) {
      const { protocol, hostname, host, pathname, searchParams } = new URL(origin + path);
      // The signer would trust a digest that it is given, and so sign a body of the spec's choosing.
      const { 'x-amz-content-sha256': _, ...unsigned } = headers;
      const signed = await signer.sign({
        method,
        protocol,
        hostname,
        path: pathname,
        query: Object.fromEntries(searchParams),
        headers: { ...unsigned, host },
        body,
      });
      return signed.headers;
    },
  };
}

/** AWS's clients ignore the proxy variables, so the chain's calls to STS and SSO take Pawl's own path. */
function requestHandler(env: Environment): {
  handle(request: HttpRequest): Promise<{ response: HttpResponse }>;
} {
  const send = createSend(env);
  return {
    async handle({ method, protocol, hostname, port, path, query, headers, body }) {
      const search = buildQueryString(query);
      const answer = await send(
        {
          method,
          origin: `${protocol}//${hostname}${port ? `:${port}` : ''}`,
          path: search ? `${path}?${search}` : path,
          headers,
          body: body ? Buffer.from(body as string) : undefined,
        },
        AbortSignal.timeout(SIGN_IN_TIMEOUT_MS),
      );
      const response = new HttpResponse({
        statusCode: answer.status,
        headers: Object.fromEntries(
          Object.entries(answer.headers).map(([name, value]) => [name, String(value)]),
        ),
        body: Readable.from(answer.body),
      });
      return { response };
    },
  };
}
