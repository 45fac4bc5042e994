import { PLACEHOLDER, TIMEOUT_MS, type Post } from '../exchange.ts';
import type { Request } from '../streams/stream.ts';

export const CLIENT_OPTIONS = { ...PLACEHOLDER, timeout: TIMEOUT_MS, logLevel: 'off' } as const;

/** The options that send one call of a direct client through `post`. */
export function via(post: Post): object {
  return { post };
}

/**
 * Makes an Anthropic or OpenAI client hand each request over as it has built it. Its own HTTP layer would spend
 * more on headers, URLs and logging than the whole of the exchange does, and the endpoint replaces them all.
 */
export function direct<Client extends object>(client: Client): Client {
  return Object.assign(client, {
    post(path: string, { body, post }: Pick<Request, 'body'> & { post: Post }): Promise<unknown> {
      const sent = post({ path, body });
      // Some methods go on to add fields for convenience, which no adapter reads.
      return Object.assign(sent, { _thenUnwrap: () => sent });
    },
  });
}
