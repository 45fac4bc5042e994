import { PLACEHOLDER, TIMEOUT_MS, type Fetch } from '../exchange.ts';

/** The Anthropic and OpenAI SDKs take a `fetch` for each client, but pass on `fetchOptions` for each call. */
interface Routed {
  readonly via: Fetch;
}

export const CLIENT_OPTIONS = {
  ...PLACEHOLDER,
  fetch: ((url, init) => (init as Routed).via(url, init)) satisfies Fetch as Fetch,
  maxRetries: 0,
  timeout: TIMEOUT_MS,
  logLevel: 'off',
} as const;

/** The options that send one call of such a client through `fetch`. */
export function via(fetch: Fetch): { fetchOptions: object } {
  return { fetchOptions: { via: fetch } satisfies Routed };
}
