import type { OpenApiSettings } from '@pawl/config';
import { RetryableError, type CallContext } from '@pawl/connectors';
import { messageOf, type JsonObject } from '@pawl/kernel';
import { Redactor, type Secrets } from '@pawl/secrets';
import { FormData, Headers } from 'undici';
import type { Body } from './body.ts';
import type { ApiRequest } from './request.ts';
import { resultOf } from './result.ts';
import type { Credential } from './security.ts';
import { percentEncode } from './styles.ts';
import { Tokens } from './tokens.ts';
import { send, type Incoming, type Outgoing } from './transport.ts';

/** A credential with its secret. */
type Filled = Credential & { readonly value: string };

/** Makes the calls of one API. Secrets are read for each call, so they can be rotated. */
export class ApiCaller {
  private readonly tokens?: Tokens;

  constructor(
    private readonly settings: OpenApiSettings,
    private readonly secrets: Secrets,
  ) {
    this.tokens = settings.oauth && new Tokens(settings.oauth, secrets);
  }

  async call(
    request: ApiRequest,
    credentials: readonly Credential[],
    call: CallContext,
  ): Promise<JsonObject> {
    // The toolbox hides the secrets that the process was given. This hides what is made from them.
    const redactor = new Redactor({});
    const tokensSent: string[] = [];
    const attempt = async (): Promise<Incoming> => {
      const outgoing = this.withoutCredentials(request, call);
      for (const filled of await this.fill(credentials, tokensSent)) {
        addCredential(outgoing, filled, redactor);
        if ('tokenUrl' in filled) tokensSent.push(filled.value);
      }
      return send(outgoing, call.signal);
    };
    let reply = await attempt();
    // An issuer may revoke a token early.
    if (reply.status === 401 && tokensSent.length > 0) reply = await attempt();
    return resultOf(reply, request.method, redactor);
  }

  private withoutCredentials(request: ApiRequest, { idempotencyKey, trace }: CallContext): Outgoing {
    const { method, url, body } = request;
    const headers = new Headers(request.headers.map(([name, value]): [string, string] => [name, value]));
    if (!headers.has('user-agent')) headers.set('user-agent', 'pawl');
    for (const [name, value] of Object.entries(this.settings.headers ?? {}))
      if (typeof value === 'string') setHeader(headers, name, value);
    if (method !== 'GET' && method !== 'HEAD') headers.set('idempotency-key', idempotencyKey);
    if (trace) headers.set('traceparent', trace.traceparent);
    if (trace?.tracestate !== undefined) headers.set('tracestate', trace.tracestate);
    if (body && 'mediaType' in body) headers.set('content-type', body.mediaType);
    return { method, url: new URL(url), headers, body: body && contentOf(body) };
  }

  private async fill(credentials: readonly Credential[], refused: readonly string[]): Promise<Filled[]> {
    const inHeaders = Object.entries(this.settings.headers ?? {}).flatMap(([name, value]): Credential[] =>
      typeof value === 'string' ? [] : [{ location: 'header', name, ...value }],
    );
    const fillOne = async (credential: Credential): Promise<Filled> => {
      const value =
        'secretRef' in credential
          ? await this.secrets.read(credential.secretRef)
          : await this.tokens?.get(credential.tokenUrl, credential.scopes, refused);
      const isEncoded = credential.location === 'query' || credential.prefix === 'Basic';
      if (value !== undefined && (isEncoded || /^[\t -~]+$/.test(value))) return { ...credential, value };
      throw new Error(`The secret for ${credential.name} must be one line of ASCII text.`);
    };
    return Promise.all([...inHeaders, ...credentials].map(fillOne)).catch((error: unknown) => {
      const message = `The request was not sent. ${messageOf(error)}`;
      throw new RetryableError('HTTP_NO_CREDENTIALS', message, { retry: 'transient', safeToRepeat: true });
    });
  }
}

function addCredential(
  { url, headers }: Outgoing,
  { location, name, prefix, value }: Filled,
  redactor: Redactor,
): void {
  redactor.add(value);
  if (location === 'query') {
    redactor.add(percentEncode(value));
    url.search += `${url.search && '&'}${percentEncode(name)}=${percentEncode(value)}`;
  } else if (location === 'cookie') setHeader(headers, 'cookie', `${name}=${value}`);
  else if (prefix === 'Basic') {
    const pair = value.includes(':') ? value : `${value}:`;
    redactor.add(pair);
    redactor.add(pair.slice(pair.indexOf(':') + 1));
    headers.set(name, `Basic ${Buffer.from(pair).toString('base64')}`);
  } else setHeader(headers, name, prefix ? `${prefix} ${value}` : value);
}

/** Cookies add up, and any other header is replaced. */
function setHeader(headers: Headers, name: string, value: string): void {
  const earlier = name.toLowerCase() === 'cookie' ? headers.get(name) : null;
  headers.set(name, earlier === null ? value : `${earlier}; ${value}`);
}

function contentOf(body: Body): Outgoing['body'] {
  if ('content' in body) return body.content;
  const form = new FormData();
  for (const { name, content, fileName = '' } of body.parts) {
    if (typeof content === 'string') form.append(name, content);
    else form.append(name, content, fileName);
  }
  return form;
}
