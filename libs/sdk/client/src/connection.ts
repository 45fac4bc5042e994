import { setTimeout as sleep } from 'node:timers/promises';
import { isJsonObject, messageOf, PawlError, stringifyExactJson } from '@pawl/kernel';
import type { Settings } from './options.ts';
import { errorOf } from './response-error.ts';

export interface RequestOptions {
  /** Strings, numbers, booleans and dates, and a `context`, sent as `context.<key>`. What is undefined is left out. */
  readonly query?: object;
  readonly body?: object;
  readonly signal?: AbortSignal;
}

type Method = 'GET' | 'POST' | 'DELETE';

const PAUSE_MS = 250;
/** The codes of a connection that was open, and broke. */
const BROKEN = ['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'];

/** Requests to one gateway. Every failure is a `PawlError`, or the reason of the aborted signal. */
export class Connection {
  /** Until something has been found at the URL, silence more likely means a wrong URL than a restart. */
  private found = false;
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  async json<T>(method: Method, path: string, options: RequestOptions = {}): Promise<T> {
    return (await this.exchange(method, path, options)).body as T;
  }

  async exchange(
    method: Method,
    path: string,
    options: RequestOptions,
  ): Promise<{ status: number; body: unknown }> {
    const response = await this.send(method, path, 'application/json', options);
    const body = await this.read(response, options.signal);
    if (!response.ok || !isJsonObject(body)) throw errorOf(this.#settings.url, response.status, body);
    return { status: response.status, body };
  }

  /** Opens a stream of server-sent events. Gives nothing when the gateway says that no more will come. */
  async stream(
    path: string,
    options: RequestOptions,
  ): Promise<ReadableStream<Uint8Array<ArrayBuffer>> | undefined> {
    const response = await this.send('GET', path, 'text/event-stream', options);
    if (response.status === 204) return undefined;
    if (response.body && response.headers.get('content-type')?.startsWith('text/event-stream')) {
      return response.body;
    }
    throw errorOf(this.#settings.url, response.status, await this.read(response, options.signal));
  }

  /** Tries again while the gateway is away, for a bounded time. The attempt must be safe to repeat. */
  async persist<T>(attempt: (again: boolean) => Promise<T>, signal?: AbortSignal): Promise<T> {
    let deadline: number | undefined;
    for (;;) {
      try {
        return await attempt(deadline !== undefined);
      } catch (error) {
        deadline ??= performance.now() + this.#settings.reconnectSeconds * 1000;
        const away = this.found && error instanceof PawlError && error.code === 'UNAVAILABLE';
        if (!away || performance.now() >= deadline) throw error;
        await pause(signal);
      }
    }
  }

  private async send(
    method: Method,
    path: string,
    accept: string,
    { query = {}, body, signal }: RequestOptions,
  ): Promise<Response> {
    const { url, token } = this.#settings;
    const headers = new Headers({ accept });
    if (token !== undefined) headers.set('authorization', `Bearer ${token}`);
    if (body) headers.set('content-type', 'application/json');
    const request: RequestInit = {
      method,
      headers,
      body: body && stringifyExactJson(body),
      signal,
      redirect: 'manual',
    };

    const response = await fetch(`${url}${path}${search(query)}`, request).catch((error: unknown) =>
      this.unanswered(error, signal),
    );
    this.found = true;
    return response;
  }

  /** Gives nothing for a body that is not JSON. */
  private async read(response: Response, signal: AbortSignal | undefined): Promise<unknown> {
    return response.json().catch((error: unknown) => {
      if (!(error instanceof SyntaxError)) this.unanswered(error, signal);
    });
  }

  private unanswered(error: unknown, signal: AbortSignal | undefined): never {
    signal?.throwIfAborted();
    const cause = (error as Error).cause ?? error;
    const { code = messageOf(cause) } = cause as { code?: string };
    this.found ||= BROKEN.includes(code);
    const message = `No answer from ${this.#settings.url} (${code}). Check that Pawl is running there.`;
    throw new PawlError('UNAVAILABLE', message, { cause });
  }
}

/** The time between two attempts. It is uneven, so that the clients of one gateway come back apart. */
export function pause(signal: AbortSignal | undefined): Promise<void> {
  return sleep(PAUSE_MS * (0.5 + Math.random()), undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/** An id as one segment of a path. URLs have no escape for `.` or `..`, and no id is either. */
export function segment(id: string): string {
  if (/^\.{0,2}$/.test(id)) throw new PawlError('INVALID_INPUT', `${JSON.stringify(id)} is not an id.`);
  return encodeURIComponent(id.toWellFormed());
}

function search(query: object): string {
  const params = new URLSearchParams();
  const parameters = Object.entries(query).flatMap(([name, value]) =>
    name === 'context' && typeof value === 'object'
      ? Object.entries(value as object).map(([key, text]) => [`context.${key}`, text] as const)
      : [[name, value] as const],
  );
  for (const [name, value] of parameters) {
    if (value !== undefined) params.set(name, value instanceof Date ? value.toJSON() : String(value));
  }
  return params.size > 0 ? `?${params.toString()}` : '';
}
