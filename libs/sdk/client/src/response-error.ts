import { isJsonObject, PawlError } from '@pawl/kernel';

/** A request that was answered, but not with what it asked for. */
export class ResponseError extends PawlError {
  constructor(
    code: string,
    message: string,
    readonly status: number,
  ) {
    super(code, message);
  }
}

/** What a proxy answers while the gateway behind it is away. */
const AWAY = [502, 503, 504];

/** The gateway's own problem if the body is one. Any other body is a stranger's, and is not repeated. */
export function errorOf(url: string, status: number, body: unknown): ResponseError {
  if (isJsonObject(body) && typeof body.code === 'string' && typeof body.detail === 'string') {
    return new ResponseError(body.code, body.detail, status);
  }
  if (AWAY.includes(status)) {
    return new ResponseError('UNAVAILABLE', `Pawl is not available at ${url} (HTTP ${status}).`, status);
  }
  const message = `The answer from ${url} (HTTP ${status}) is not Pawl's. Check that the URL is a gateway's.`;
  return new ResponseError('UNEXPECTED_RESPONSE', message, status);
}
