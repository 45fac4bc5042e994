import {
  A2A_ERROR_CODE,
  A2AError,
  RequestMalformedError,
  TaskNotFoundError,
  toJsonRpcError,
  UnsupportedOperationError,
  VersionNotSupportedError,
} from '@a2a-js/sdk/errors';
import { JsonRpcTransportHandler, ServerCallContext } from '@a2a-js/sdk/server';
import { isJsonObject, own, PawlError } from '@pawl/kernel';
import { assertExactBody } from '../http/bodies.ts';
import type { EventStreams } from '../http/event-stream.ts';
import { whileConnected } from '../http/waits.ts';
import type { Offer } from '../peer/offer.ts';
import type { Peer } from '../peer/peer.ts';
import { PROTOCOL_VERSION } from './card.ts';
import { Handler } from './handler.ts';

/** The refusals that A2A has an error for. The others are answered as in the HTTP API, with a status and a problem. */
const ERRORS: Readonly<Record<string, new (message: string) => A2AError>> = {
  INVALID_INPUT: RequestMalformedError,
  RUN_NOT_FOUND: TaskNotFoundError,
  TASK_CLAIMED: UnsupportedOperationError,
  TASK_CLOSED: UnsupportedOperationError,
  TASK_NOT_FOUND: UnsupportedOperationError,
};

/** Answers one JSON-RPC request, with JSON or with server-sent events. */
export function answer(peer: Peer, offer: Offer, streams: EventStreams): Promise<void> {
  const { reply } = peer;
  const { body, headers } = reply.request;
  const send = (response: object): void => void reply.status(200).send(response);

  return whileConnected(reply, async (hungUp) => {
    try {
      checkVersion(headers['a2a-version']);
      assertExactBody(reply.request);
      const response = await dispatch(body, new Handler(peer, offer, hungUp));
      if (!(Symbol.asyncIterator in response)) {
        send(response);
        return;
      }
      // A stream is opened only when there is a first event, so that a refusal is a plain response.
      const first = await response.next();
      await streams.send(reply, async function* () {
        try {
          if (!first.done) yield first.value;
          yield* response;
        } finally {
          await response.return();
        }
      });
    } catch (error) {
      const refusal = reply.raw.headersSent ? undefined : refusalOf(error);
      if (!refusal) throw error;
      send({
        jsonrpc: '2.0',
        id: (isJsonObject(body) ? body.id : null) ?? null,
        error: toJsonRpcError(refusal),
      });
    }
  });
}

/** The SDK would tell the client the message of any error. Here the handler's failure is thrown instead. */
async function dispatch(body: unknown, handler: Handler): ReturnType<JsonRpcTransportHandler['handle']> {
  if (!isJsonObject(body)) throw new RequestMalformedError('The body must be one JSON-RPC request.');
  const response = await new JsonRpcTransportHandler(handler).handle(body, new ServerCallContext());
  await handler.outcome;
  const { error } = response as { error?: { code: number } };
  // The handler did not fail, so it was the SDK's decoding of the params that did.
  if (error?.code === A2A_ERROR_CODE.INTERNAL_ERROR) {
    throw new RequestMalformedError('The params do not have the shape that this method takes.');
  }
  return response;
}

/** The methods of 1.0 have names of their own, so a request without the header is taken for what it says. */
function checkVersion(version: string | string[] | undefined): void {
  if (!version || String(version).split('.', 2).join('.') === PROTOCOL_VERSION) return;
  throw new VersionNotSupportedError(`This gateway speaks A2A ${PROTOCOL_VERSION}, not ${String(version)}.`);
}

function refusalOf(error: unknown): A2AError | undefined {
  if (!(error instanceof PawlError)) return error instanceof A2AError ? error : undefined;
  const Refusal = own(ERRORS, error.code);
  return Refusal && new Refusal(error.message);
}
