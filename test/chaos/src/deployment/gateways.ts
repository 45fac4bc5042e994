import type { Page } from '@pawl/ports';

/** A little longer than a gateway waits for a receipt. */
const PATIENCE_MS = 7000;

/** Sends each request to the next gateway, as a load balancer without health checks would. */
export class Gateways {
  private turn = 0;

  constructor(private readonly urls: readonly string[]) {}

  /** Posts if there is a body. Gives nothing for a 404, and throws for any other failure. */
  async request<T>(path: string, body?: object): Promise<T | undefined> {
    const response = await fetch(new URL(path, this.urls[this.turn++ % this.urls.length]), {
      ...(body && {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
      }),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    const text = await response.text();
    if (response.ok) return JSON.parse(text) as T;
    if (response.status === 404) return undefined;
    throw new Error(`${path} answered ${response.status}: ${text}`);
  }

  /** Every page of a list. */
  async list<T>(path: string, cursor?: string): Promise<T[]> {
    const query = new URLSearchParams({ limit: '1000', ...(cursor && { cursor }) });
    const page = await this.request<Page<T>>(`${path}?${query.toString()}`);
    if (!page) throw new Error(`There is no list at ${path}.`);
    return [...page.items, ...(page.next ? await this.list<T>(path, page.next) : [])];
  }
}
