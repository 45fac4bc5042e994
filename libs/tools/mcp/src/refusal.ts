import {
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
} from '@modelcontextprotocol/client';
import { networkErrorOf } from '@pawl/connectors';
import { isJsonObject, messageOf, type Json } from '@pawl/kernel';

/** The server is there, and its answer is an error. The code is JSON-RPC's, if it gave one. */
export class Refusal extends Error {
  constructor(
    readonly code: number | undefined,
    message: string,
  ) {
    super(message);
  }
}

/** The SDK got an answer and could not use it, such as a request for input that Pawl cannot give. */
const UNUSABLE_ANSWERS = [
  SdkErrorCode.InvalidResult,
  SdkErrorCode.UnsupportedResultType,
  SdkErrorCode.InputRequiredRoundsExceeded,
];

/** Gives nothing if the error is not the server's answer to the request. */
export function asRefusal(error: unknown): Refusal | undefined {
  if (error instanceof ProtocolError) return new Refusal(error.code, reasonOf(error));
  if (!(error instanceof SdkError)) return undefined;
  if (error.code === SdkErrorCode.CapabilityNotSupported)
    return new Refusal(
      undefined,
      'The server asks for sampling, elicitation or roots, which Pawl does not offer.',
    );
  return UNUSABLE_ANSWERS.includes(error.code) ? new Refusal(undefined, reasonOf(error)) : undefined;
}

/** The SDK has a class of its own for one kind of 403. */
export function withStatus(error: unknown): unknown {
  if (!(error instanceof InsufficientScopeError)) return error;
  return new SdkHttpError(SdkErrorCode.ClientHttpForbidden, error.message, { status: 403 });
}

/** The JSON-RPC error that came with an HTTP error status. One that names no request may be about the session. */
export function errorInBody({ data }: SdkHttpError): { refusal: Refusal; namesRequest: boolean } | undefined {
  try {
    const body = JSON.parse(String(data.text)) as Json;
    if (!isJsonObject(body) || !isJsonObject(body.error)) return undefined;
    const { code, message } = body.error;
    if (typeof code !== 'number' || typeof message !== 'string') return undefined;
    return { refusal: new Refusal(code, reasonOf(message)), namesRequest: typeof body.id === 'number' };
  } catch {
    return undefined;
  }
}

/** One sentence, with the cause that `fetch` and the SDK keep aside. */
export function reasonOf(error: unknown): string {
  const message = messageOf(error).replace(/^(MCP error -?\d+: )+/, '');
  const status = error instanceof SdkHttpError ? ` (HTTP ${error.status})` : '';
  const detail =
    error instanceof TypeError && error.cause ? ` (${messageOf(networkErrorOf(error))})` : status;
  return `${message.trimEnd().replace(/[.:]$/, '')}${detail}.`;
}

/** The error, its cause, and so on. */
export function causesOf(error: unknown): Error[] {
  const chain: Error[] = [];
  for (let each = error; each instanceof Error && !chain.includes(each); each = each.cause) chain.push(each);
  return chain;
}
