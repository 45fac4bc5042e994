import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  DEFAULT_REQUEST_TIMEOUT_MSEC,
  type RequestOptions,
} from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  ErrorCode,
  McpError,
  ResourceListChangedNotificationSchema,
  ResourceUpdatedNotificationSchema,
  ToolListChangedNotificationSchema,
  type ClientRequest,
} from '@modelcontextprotocol/sdk/types.js';
import type { McpServerSettings } from '@pawl/config';
import { cut, LIMITS } from '@pawl/kernel';
import { z } from 'zod';
import { NotSentError } from './not-sent.ts';
import { reasonOf, Refusal } from './refusal.ts';
import type { ServerSecrets } from './server-secrets.ts';
import { createTransport } from './transports.ts';

export interface SessionEvents {
  listChanged(): void;
  updated(uri: string): void;
  /** Notifications may have been lost. */
  interrupted(): void;
  closed(): void;
  stderrLine(line: string): void;
}

const PING_MS = 30_000;
const FAREWELL_MS = 1000;
const TOO_MANY_REQUESTS = 429;
const TIMED_OUT: number = ErrorCode.RequestTimeout;

export function timeoutSecondsOf({ timeoutSeconds = LIMITS.toolAttemptSeconds }: McpServerSettings): number {
  return timeoutSeconds;
}

/** One initialised connection. Once it has closed, it stays closed. */
export class Session {
  private readonly client = new Client({ name: 'pawl', version: '1' });
  private streaming = false;
  private closed = false;
  private closing?: Promise<void>;
  private probing = false;
  private pings?: NodeJS.Timeout;
  private lastStderrLine?: string;

  constructor(
    private readonly settings: McpServerSettings,
    private readonly vault: ServerSecrets,
    private readonly events: SessionEvents,
  ) {
    const { client } = this;
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => events.listChanged());
    client.setNotificationHandler(ResourceListChangedNotificationSchema, () => events.listChanged());
    client.setNotificationHandler(ResourceUpdatedNotificationSchema, ({ params }) =>
      events.updated(params.uri),
    );
    client.onclose = () => this.ended();
  }

  get capabilities(): NonNullable<ReturnType<Client['getServerCapabilities']>> {
    return this.client.getServerCapabilities() ?? {};
  }

  /** Whether the server has a way to send notifications of its own accord. */
  get canNotify(): boolean {
    return (
      this.settings.url === undefined || (this.streaming && this.client.transport?.sessionId !== undefined)
    );
  }

  async open(): Promise<this> {
    try {
      const transport = await createTransport(this.settings, this.vault, {
        stderrLine: (line) =>
          this.events.stderrLine((this.lastStderrLine = cut(this.vault.hide(line), LIMITS.errorChars))),
        streaming: (open) => {
          this.streaming = open;
          if (open) this.events.interrupted();
        },
      });
      if (this.closed) throw new Error('The connection was closed.');
      // A launcher may install its server first, and would begin again if it were ended too soon.
      const timeout = Math.max(timeoutSecondsOf(this.settings) * 1000, DEFAULT_REQUEST_TIMEOUT_MSEC);
      await this.client.connect(transport, { timeout });
    } catch (cause) {
      await this.close();
      const stderrLine = this.lastStderrLine ? ` Its last output: ${this.lastStderrLine}` : '';
      throw new Error(`${reasonOf(cause)}${stderrLine}`, { cause });
    }
    // A child's end is seen at once. An HTTP server's is seen only by asking.
    if (this.settings.url !== undefined && !this.closing) {
      this.client.onerror = () => void this.probe();
      this.pings = setInterval(() => void this.probe(), PING_MS).unref();
    }
    return this;
  }

  /** Throws a `Refusal` if the server answered with an error, and anything else if it gave no answer. */
  async request(request: ClientRequest, { signal, ...options }: RequestOptions = {}): Promise<unknown> {
    // The SDK goes on listening to a signal after the answer, and would cancel a request that has ended.
    const during = new AbortController();
    const abort = (): void => during.abort('The run no longer waits for this.');
    signal?.throwIfAborted();
    this.assertOpen();
    signal?.addEventListener('abort', abort);
    try {
      return await this.client.request(request, z.unknown(), { ...options, signal: during.signal });
    } catch (error) {
      if (!(error instanceof McpError) || this.closed || error.code === TIMED_OUT) throw error;
      throw new Refusal(error.code, reasonOf(error));
    } finally {
      signal?.removeEventListener('abort', abort);
    }
  }

  close(): Promise<void> {
    return (this.closing ??= this.leave());
  }

  private assertOpen(): void {
    if (this.closed) throw new NotSentError('The connection was closed.');
  }

  private async leave(): Promise<void> {
    const { transport } = this.client;
    this.ended();
    if (transport instanceof StreamableHTTPClientTransport) {
      const impatience = setTimeout(() => void this.client.close(), FAREWELL_MS);
      await transport.terminateSession().catch(() => undefined);
      clearTimeout(impatience);
    }
    await this.client.close();
  }

  private ended(): void {
    if (this.closed) return;
    this.closed = true;
    clearInterval(this.pings);
    this.events.closed();
  }

  /** A server that is only slow or busy keeps its session, and the calls that it is working on. */
  private async probe(): Promise<void> {
    if (this.probing || this.closed) return;
    this.probing = true;
    const lost = await this.client.ping().then(
      () => false,
      (error: unknown) =>
        error instanceof StreamableHTTPError
          ? error.code !== TOO_MANY_REQUESTS
          : !(error instanceof McpError),
    );
    this.probing = false;
    if (lost) await this.close();
  }
}
