import { setMaxListeners } from 'node:events';
import type { RequestId } from '@modelcontextprotocol/client';
import type { McpServerSettings } from '@pawl/config';
import { parseRetryAfter } from '@pawl/connectors';
import { messageOf } from '@pawl/kernel';
import { fetch, type Dispatcher, type RequestInit as UndiciInit } from 'undici';
import { createRouter } from './dispatcher.ts';
import { exactBody } from './exact-messages.ts';
import { BusyError, NotSentError } from './not-sent.ts';
import { AccessTokens } from './oauth.ts';
import type { ServerSecrets } from './server-secrets.ts';

const OAUTH_REQUEST_MS = 30_000;
const HEADER_VALUE = /^[\t -~\x80-\xff]*$/;

/** Makes the HTTP requests for one server, with its credentials. It outlasts the server's sessions. */
export class HttpEndpoint {
  readonly url: URL;
  private readonly dispatcherFor = createRouter();
  private readonly tokens?: AccessTokens;

  constructor(
    url: string,
    private readonly settings: McpServerSettings,
    private readonly vault: ServerSecrets,
  ) {
    this.url = new URL(url);
    this.tokens =
      settings.oauth &&
      new AccessTokens(url, settings.oauth, vault, (target, init) =>
        this.send(new URL(target), { ...init, signal: AbortSignal.timeout(OAUTH_REQUEST_MS) }),
      );
  }

  /** The `fetch` of the SDK's transport, which follows no redirect to another origin. */
  async fetch(url: string | URL, init: RequestInit = {}): Promise<Response> {
    // The requests of a session may share one signal.
    if (init.signal) setMaxListeners(Infinity, init.signal);
    const response = await this.sendWithToken(new URL(url), init);
    const { ok, body, status, headers } = response;
    const retryAfterMs = ok ? undefined : parseRetryAfter(headers.get('retry-after'));
    if (status === 429 || (status === 503 && retryAfterMs !== undefined)) {
      await body?.cancel();
      throw new BusyError(status, retryAfterMs);
    }
    const requestId = (): RequestId | undefined =>
      ok && typeof init.body === 'string' ? (JSON.parse(init.body) as { id?: RequestId }).id : undefined;
    return new Response(body && exactBody(body, headers.get('content-type') ?? '', requestId), response);
  }

  /** A 401 or a 403 proves that the request did not run, so it is sent again with a new token, once for each. */
  private async sendWithToken(url: URL, init: RequestInit): Promise<Response> {
    const unanswered = new Set([401, 403]);
    for (;;) {
      const token = await this.tokens?.current();
      const response = await this.send(url, init, token);
      if (!this.tokens || !unanswered.delete(response.status)) return response;
      const refusal = new Response(await response.arrayBuffer(), response);
      if (!(await this.tokens.answerChallenge(refusal, token))) return refusal;
    }
  }

  private async send(url: URL, init: RequestInit, accessToken?: string): Promise<Response> {
    const headers = new Headers(init.headers);
    let dispatcher: Dispatcher;
    try {
      if (this.isOwnOrigin(url)) await this.addOwnHeaders(headers, accessToken);
      dispatcher = this.dispatcherFor(url);
    } catch (cause) {
      throw new NotSentError(messageOf(cause), { cause });
    }
    const options = { ...(init as UndiciInit), headers: [...headers], dispatcher };
    const response = await fetch(url, { ...options, redirect: 'manual' });
    // The SDK expects the global class, and undici has its own.
    const { body, status, statusText } = response;
    return new Response(body as ReadableStream | null, {
      status,
      statusText,
      headers: [...response.headers],
    });
  }

  /** A redirect from HTTP to HTTPS on the same host stays with the server. */
  private isOwnOrigin({ origin, protocol, host }: URL): boolean {
    return origin === this.url.origin || (protocol === 'https:' && host === this.url.host);
  }

  /** Secrets are read for each request, so they can be rotated. */
  private async addOwnHeaders(headers: Headers, accessToken: string | undefined): Promise<void> {
    const set = (name: string, value: string): void => {
      if (!HEADER_VALUE.test(value))
        throw new Error(
          `The secret for the header ${name} has a line break, or another character that no header can.`,
        );
      headers.set(name, value);
    };
    const { headers: configured = {}, secretRef } = this.settings;
    for (const [name, value] of Object.entries(configured))
      set(name, typeof value === 'string' ? value : await this.vault.read(value.secretRef));
    const token = secretRef === undefined ? accessToken : await this.vault.read(secretRef);
    if (token !== undefined) set('authorization', `Bearer ${token}`);
  }
}
