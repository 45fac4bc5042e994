import { cut, LIMITS, type Fault, type ModelTarget } from '@pawl/kernel';
import { redact } from '@pawl/secrets';

/** Every `reason` of an `LLM_ERROR`, with what its message opens with. docs/providers.md lists the same. */
const REASONS = {
  truncated: 'The turn was cut short. Raise maxTokens, or ask for less',
  refused: 'The request was refused',
  empty: 'The turn held neither text nor a tool call',
  malformed: 'The response could not be used',
  unknown_stop: 'The turn ended for a reason that is not an answer',
  rate_limited: 'The rate limit was reached',
  unavailable: 'The provider is unavailable',
  quota: "The account's credit or quota is used up. Check its billing and limits",
  credentials: 'The provider denied access. Check the key, and secretRef if there is a baseURL',
  context_too_long:
    "The transcript is longer than the model's context, or than the account may send at once. Shorten it, or pick a larger model",
  bad_request: 'The request was not accepted. Check the model, baseURL and api',
} as const;

export type Reason = keyof typeof REASONS;
export type Retry = Pick<Fault, 'retry' | 'retryAfterMs'>;

export const BOUNDED: Retry = { retry: 'bounded' };

/** Room for the note that `cut` appends. */
const CUT_NOTE_CHARS = 64;

/** Why one call gave no usable turn. Its message is the provider's own words, which may echo a key. */
export class CallFailure extends Error {
  constructor(
    readonly reason: Reason,
    detail: string,
    readonly retry: Retry = {},
  ) {
    super(detail);
  }

  /** The failure as data that is safe to store. */
  toFault({ provider, model }: ModelTarget, secrets: readonly string[]): Fault {
    const detail = redact(this.message, secrets, '***');
    const message = `${REASONS[this.reason]}. ${provider} ${model}: ${detail}`;
    return {
      ok: false,
      error: {
        code: 'LLM_ERROR',
        reason: this.reason,
        message: cut(message, LIMITS.errorChars - CUT_NOTE_CHARS).toWellFormed(),
      },
      ...this.retry,
    };
  }
}
