/**
 * What an error means. Servers give one fault different statuses, and gateways nest each other's bodies, so the
 * whole body is searched, and its words count for more than the status.
 */
import type { Reason } from './failure.ts';

/** The server could not read what its own model wrote. Another sample may be better. */
const MODEL_SLIPPED = anyOf(
  /tool_use_failed|json_validate_failed|output_parse_failed|tool call validation failed/, // Groq
  /error parsing tool call/, // Ollama
  /failed to parse (input at pos|tool call)|output that does not match the expected/, // llama.cpp
  /unexpected tokens remaining in message header|while expecting start token/, // vLLM with gpt-oss
  /model produced invalid (content|sequence)/, // OpenAI, Bedrock
);

const SPENT = anyOf(
  /insufficient_quota|_spend_limit_reached|credit balance/, // OpenAI, Anthropic
  /"quotaId":\s*"[^"]{0,200}PerDay|, limit: 0\b/, // Gemini
  /used all available credits|insufficient balance|exceeded_current_quota/, // xAI, Z.ai, Moonshot
);

const TOO_LONG = anyOf(
  /(prompt|input) is too long|exceed context limit/, // Anthropic, Bedrock
  /context[_ ]length[_ ]exceeded|exceeds? (the )?context window|tokens exceed the configured limit/, // OpenAI
  /input token count/, // Gemini
  /maximum context length|maximum model length|context length is only|max_tokens must be at least 1, got -/, // vLLM
  /maximum prompt length/, // xAI
  /reduce the length of the messages/, // Groq
  /exceed_context_size|exceeds the available context size/, // llama.cpp
  /(greater|longer) than the (model's )?context length/, // LM Studio, SGLang
  /context length of only|reached context length of|>= n_ctx/, // LM Studio
  /prompt too long|input length exceeds the context length/, // Ollama
  /context window exceeds limit|exceeded model token limit/, // MiniMax, Moonshot
  /prompt token count of \d+ exceeds/, // GitHub Copilot
);
/** With a 500, llama.cpp means the memory that all its requests share, which is free again later. */
const CONTEXT_FULL = /context size has been exceeded/i;

/** One request is over the allowance for a whole minute. Only a shorter one can pass. */
const OVER_ALLOWANCE = /request too large for/i;

/** Faults of the request that some servers report as their own. */
const REQUEST_AT_FAULT = anyOf(
  /unsupported param|unrecognized request argument|extra inputs are not permitted/,
  /does not support tools|requires --jinja|cannot use tools with stream/,
  /schema conversion failed|unrecognized schema|error resolving ref|failed to parse grammar/,
  /jinja exception|error rendering prompt|roles must alternate|unexpected role/,
);

const BAD_KEY = /API_KEY_INVALID|Incorrect API key/;
/** 498 is Groq's for no capacity, and 499 is Gemini's for a request that it dropped. */
const PASSING_STATUSES = [408, 409, 498, 499];
const NOT_IMPLEMENTED_STATUSES = [501, 505];

/** An error inside a successful response may have no status. */
export function reasonOf(status: number | undefined, body: string): Reason {
  // These errors quote the model, whose words could match anything below.
  if (MODEL_SLIPPED.test(body)) return 'malformed';
  const blamesServer = status !== undefined && (status >= 500 || PASSING_STATUSES.includes(status));
  if (status === 402 || (!blamesServer && SPENT.test(body))) return 'quota';
  if (OVER_ALLOWANCE.test(body)) return 'context_too_long';
  if (status === 429) return 'rate_limited';
  if (status === 401 || status === 403 || (!blamesServer && BAD_KEY.test(body))) return 'credentials';
  if (TOO_LONG.test(body) || (!blamesServer && CONTEXT_FULL.test(body))) return 'context_too_long';
  if (REQUEST_AT_FAULT.test(body) || NOT_IMPLEMENTED_STATUSES.includes(status ?? 0)) return 'bad_request';
  return blamesServer || status === undefined ? 'unavailable' : 'bad_request';
}

export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'i');
}
