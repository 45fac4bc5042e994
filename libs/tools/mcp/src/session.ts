import { setTimeout as sleep } from 'node:timers/promises';
import {
  Client,
  DEFAULT_REQUEST_TIMEOUT_MSEC,
  ProtocolErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type CallToolRequest,
  type RequestOptions,
  type ServerCapabilities,
  type Tool,
} from '@modelcontextprotocol/client';
import type { McpServerSettings } from '@pawl/config';
import { failedToConnect } from '@pawl/connectors';
import { cut, LIMITS, type JsonObject } from '@pawl/kernel';
import { z } from 'zod';
import { negotiateOverHttp, negotiateOverStdio, type Negotiation } from './handshake.ts';
import { BusyError, NotSentError } from './not-sent.ts';
import { asRefusal, errorInBody, reasonOf, Refusal, withStatus } from './refusal.ts';
import { fromSdk } from './sdk-results.ts';
import type { ServerSecrets } from './server-secrets.ts';
import { TrackingTransport } from './tracking-transport.ts';
import type { TransportFactory } from './transports.ts';

export interface SessionEvents {
  listChanged(): void;
  /** The server does not announce changes, and it is time to look at its lists again. */
  listsDue(): void;
  updated(uri: string): void;
  /** Notifications may have been lost. */
  interrupted(): void;
  /** The session takes no more requests. */
  ended(): void;
  stderrLine(line: string): void;
}

/** Ends a subscription. Never rejects. */
export type Unsubscribe = () => Promise<unknown>;

export const HEARTBEAT_MS = 30_000;
/** How long a server gets to answer `server/discover` or to acknowledge `subscriptions/listen`. */
const PROMPT_ANSWER_MS = 10_000;
const TERMINATE_MS = 1000;
/** Client errors that are about credentials or the connection, whatever the request asks for. */
const PASSING_STATUSES = [401, 407, 408, 421, 425];
const NO_SUCH_METHOD: number = ProtocolErrorCode.MethodNotFound;
const UNSUPPORTED_REVISION: number = ProtocolErrorCode.UnsupportedProtocolVersion;

export function timeoutSecondsOf({ timeoutSeconds = LIMITS.toolAttemptSeconds }: McpServerSettings): number {
  return timeoutSeconds;
}

/**
 * One negotiated connection. When the server is gone or has forgotten it, the session is retired: it takes no
 * new request, and closes after the last that it has. So the failure of one request never ends another.
 */
export class Session {
  private client = createClient('legacy');
  private transport?: TrackingTransport;
  /** Whether the stream is open on which the server announces changes. */
  private streaming = false;
  private retired = false;
  private requests = 0;
  private closing?: Promise<void>;
  private pinging = false;
  private heartbeat?: NodeJS.Timeout;
  private lastStderrLine?: string;

  constructor(
    private readonly settings: McpServerSettings,
    private readonly vault: ServerSecrets,
    private readonly createTransport: TransportFactory,
    private readonly events: SessionEvents,
    private readonly onClosed: () => void,
  ) {}

  get capabilities(): ServerCapabilities {
    return this.client.getServerCapabilities() ?? {};
  }

  get instructions(): string | undefined {
    return this.client.getInstructions();
  }

  /** Whether the arguments that a schema marks with `x-mcp-header` are also sent as headers. */
  get mirrorsArguments(): boolean {
    return this.isModern && this.isHttp;
  }

  /** Whether the notifications of a subscription have a way to arrive. */
  get canNotify(): boolean {
    if (this.retired) return false;
    return this.isModern || !this.isHttp || (this.streaming && this.hasId);
  }

  /** Revision 2026-07-28 has no session ids and no ping, and each subscription is a request that stays open. */
  private get isModern(): boolean {
    return this.client.getProtocolEra() === 'modern';
  }

  private get isHttp(): boolean {
    return this.settings.url !== undefined;
  }

  private get hasId(): boolean {
    return this.transport?.sessionId !== undefined;
  }

  async open(): Promise<this> {
    try {
      await (this.isHttp ? negotiateOverHttp : negotiateOverStdio)((mode) => this.connect(mode));
      this.assertOpen();
    } catch (cause) {
      await this.close();
      const stderrLine = this.lastStderrLine ? ` Its last output: ${this.lastStderrLine}` : '';
      throw new Error(`${reasonOf(cause)}${stderrLine}`, { cause });
    }
    this.client.onclose = () => void this.close();
    // A child's end is seen at once. An HTTP server's is seen only by asking.
    if (this.isHttp) this.client.onerror = (error) => void (error instanceof BusyError || this.ping());
    this.heartbeat = setInterval(() => this.beat(), HEARTBEAT_MS).unref();
    void this.listenToLists();
    return this;
  }

  /** Throws a `Refusal` if the server answered with an error, and anything else if it gave no answer. */
  request(method: string, params?: Record<string, unknown>, signal?: AbortSignal): Promise<unknown> {
    return this.exchange(() => this.client.request({ method, params }, z.unknown(), { signal }));
  }

  /** Throws as `request` does. */
  callTool(params: CallToolRequest['params'], schema: JsonObject, options: RequestOptions): Promise<unknown> {
    const toolDefinition = { name: params.name, inputSchema: schema as Tool['inputSchema'] };
    return this.exchange(() => this.client.callTool(params, { ...options, toolDefinition }));
  }

  /** Asks for notifications about a resource. `onLost` is called if the server stops sending them. */
  async subscribe(uri: string, onLost: () => void): Promise<Unsubscribe> {
    if (!this.isModern) {
      await this.request('resources/subscribe', { uri });
      // A session that is gone has no subscriptions.
      return () => this.request('resources/unsubscribe', { uri }).catch(() => undefined);
    }
    const filter = { resourceSubscriptions: [uri] };
    const subscription = await this.client.listen(filter, { timeout: PROMPT_ANSWER_MS });
    if (!subscription.honoredFilter.resourceSubscriptions?.includes(uri)) {
      await subscription.close();
      throw new Refusal(undefined, `The server does not notify about ${uri}.`);
    }
    void subscription.closed.then((cause) => cause === 'local' || onLost());
    return () => subscription.close();
  }

  /** Also ends the requests that are under way. */
  close(): Promise<void> {
    if (!this.closing) {
      // Deferred, because closing the transport calls back here.
      this.closing = Promise.resolve()
        .then(() => this.terminate())
        .finally(this.onClosed);
      this.retire();
    }
    return this.closing;
  }

  private async connect(mode: Negotiation): Promise<Client> {
    const { events } = this;
    await this.transport?.close();
    const inner = await this.createTransport({
      stderrLine: (line) =>
        events.stderrLine((this.lastStderrLine = cut(this.vault.hide(line), LIMITS.errorChars))),
      streaming: (open) => {
        this.streaming = open;
        if (open) events.interrupted();
      },
    });
    this.assertOpen();
    this.transport = new TrackingTransport(inner);
    // A launcher may install its server first, and would begin again if it were ended too soon.
    const timeout = Math.max(timeoutSecondsOf(this.settings) * 1000, DEFAULT_REQUEST_TIMEOUT_MSEC);
    const client = (this.client = createClient(mode, this.isHttp ? PROMPT_ANSWER_MS : timeout));
    client.setNotificationHandler('notifications/tools/list_changed', () => events.listChanged());
    client.setNotificationHandler('notifications/resources/list_changed', () => events.listChanged());
    client.setNotificationHandler('notifications/resources/updated', ({ params }) =>
      events.updated(params.uri),
    );
    await client.connect(this.transport, { timeout });
    if (!client.transport) throw new Error('Connection closed');
    return client;
  }

  private async exchange(send: () => Promise<unknown>): Promise<unknown> {
    this.assertOpen();
    this.requests++;
    try {
      return fromSdk(await send());
    } catch (caught) {
      const error = withStatus(caught);
      if (failedToConnect(error)) this.retire();
      const refusal = error instanceof SdkHttpError ? await this.interpretStatus(error) : asRefusal(error);
      if (this.isModern && refusal?.code === UNSUPPORTED_REVISION) this.retire();
      throw refusal ?? error;
    } finally {
      if (--this.requests === 0 && this.retired) void this.close();
    }
  }

  /** Gives a refusal if the status is the answer to this very request, which would get it again. */
  private async interpretStatus(error: SdkHttpError): Promise<Refusal | undefined> {
    const { status } = error;
    const { refusal, namesRequest } = errorInBody(error) ?? {};
    if (status >= 500) return namesRequest ? refusal : undefined;
    if (status < 400 || PASSING_STATUSES.includes(status)) return undefined;
    if (refusal?.code === NO_SUCH_METHOD) return refusal;
    if (status === 404 && this.hasId) this.retire();
    else if (await this.servesOtherRequests()) return refusal ?? new Refusal(undefined, reasonOf(error));
    return undefined;
  }

  /** Many servers answer a forgotten session with 400, as they do a bad call. A harmless request tells which. */
  private async servesOtherRequests(): Promise<boolean> {
    const method = this.capabilities.tools ? 'tools/list' : 'resources/list';
    try {
      await this.client.request({ method }, z.unknown());
      return true;
    } catch (error) {
      if (error instanceof SdkHttpError && [400, 404].includes(error.status)) this.retire();
      return false;
    }
  }

  private beat(): void {
    void this.listenToLists();
    if (!this.isHttp) return;
    void this.ping();
    const { tools, resources } = this.capabilities;
    const announces = [tools, resources].every((capability) => !capability || capability.listChanged);
    if (!announces || !this.streaming || !this.canNotify) this.events.listsDue();
  }

  /** Keeps the session alive, and finds out if it is lost. Any other answer will do, and so will silence. */
  private async ping(): Promise<void> {
    if (this.pinging || !this.hasId) return;
    this.pinging = true;
    await this.request('ping').catch(() => undefined);
    this.pinging = false;
  }

  /** If the stream does not open or is lost, the next heartbeat tries again. */
  private async listenToLists(): Promise<void> {
    const { tools, resources } = this.capabilities;
    if (!this.isModern || this.streaming || !(tools?.listChanged || resources?.listChanged)) return;
    const filter = { toolsListChanged: tools?.listChanged, resourcesListChanged: resources?.listChanged };
    const subscription = await this.client
      .listen(filter, { timeout: PROMPT_ANSWER_MS })
      .catch(() => undefined);
    if (!subscription) return;
    this.streaming = true;
    this.events.listsDue();
    await subscription.closed;
    this.streaming = false;
    if (!this.retired) this.events.listChanged();
  }

  private assertOpen(): void {
    if (this.retired) throw new NotSentError('The connection was closed.');
  }

  private retire(): void {
    if (this.retired) return;
    this.retired = true;
    clearInterval(this.heartbeat);
    this.events.ended();
  }

  private async terminate(): Promise<void> {
    const inner = this.transport?.inner;
    if (inner instanceof StreamableHTTPClientTransport) {
      const terminated = inner.terminateSession().catch(() => undefined);
      await Promise.race([terminated, sleep(TERMINATE_MS, undefined, { ref: false })]);
    }
    await inner?.close();
  }
}

function createClient(mode: Negotiation, timeoutMs?: number): Client {
  // The SDK would write to the console.
  return new Client(
    { name: 'pawl', version: '1' },
    { versionNegotiation: { mode, probe: { timeoutMs } }, logger: {} },
  );
}
