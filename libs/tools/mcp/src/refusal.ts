import { messageOf } from '@pawl/kernel';

/** The server is there, and answered with an error. */
export class Refusal extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

/** One sentence, with the cause that `fetch` and the SDK keep aside. */
export function reasonOf(error: unknown): string {
  const { cause, code } = Object(error) as { cause?: unknown; code?: unknown };
  const message = messageOf(error).replace(/^(MCP error -?\d+: )+/, '');
  const status =
    typeof code === 'number' && code >= 300 && !(error instanceof Refusal) ? ` (HTTP ${code})` : '';
  const detail = error instanceof TypeError && cause ? ` (${messageOf(cause)})` : status;
  return `${message.trimEnd().replace(/[.:]$/, '')}${detail}.`;
}
