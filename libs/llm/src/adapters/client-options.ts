import { PLACEHOLDER, TIMEOUT_MS, type Post } from '../exchange.ts';
import type { Request } from '../streams/stream.ts';

export const CLIENT_OPTIONS = { ...PLACEHOLDER, timeout: TIMEOUT_MS, logLevel: 'off' } as const;

/** The SDKs read a request id from it, which nothing uses. */
const NO_RESPONSE = Promise.resolve({ response: new Response(null) });

type APIPromiseClass<Client, Result> = new (
  client: Client,
  response: Promise<never>,
  parse: () => Promise<never>,
) => Result;

/** The options that send one call of a direct client through `post`. */
export function via(post: Post): object {
  return { post };
}

/**
 * Makes an Anthropic or OpenAI client hand each request over as it has built it. Its own HTTP layer would spend
 * more on headers, URLs and logging than the whole of the exchange does, and the endpoint replaces them all.
 */
export function direct<Client extends object, Result>(
  client: Client,
  APIPromise: APIPromiseClass<Client, Result>,
): Client {
  return Object.assign(client, {
    post(path: string, { body, post }: Pick<Request, 'body'> & { post: Post }): Result {
      return new APIPromise(
        client,
        NO_RESPONSE as Promise<never>,
        () => post({ path, body }) as Promise<never>,
      );
    },
  });
}
