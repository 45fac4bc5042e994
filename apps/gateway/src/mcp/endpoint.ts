import {
  createMcpHandler,
  isJSONRPCErrorResponse,
  isLegacyRequest,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  WebStandardStreamableHTTPServerTransport,
  type JSONRPCMessage,
  type RequestId,
} from '@modelcontextprotocol/server';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/server/validators/ajv';
import { isJsonObject } from '@pawl/kernel';
import type { FastifyRequest } from 'fastify';
import manifest from 'pawl/package.json' with { type: 'json' };
import { explain } from '../http/problem-filter.ts';
import type { Peer } from '../peer/peer.ts';
import { readResource, RESOURCES, TEMPLATES } from './resources.ts';
import { callTool, listTools } from './tools.ts';

type Server = McpServer['server'];

/** Each server would otherwise build its own. */
const jsonSchemaValidator = new AjvJsonSchemaValidator();
/** Unless it is told otherwise, the SDK promises notices of changed lists. */
const capabilities = { tools: { listChanged: false }, resources: { listChanged: false } };
const READ_HEADERS = ['accept', 'content-type', 'mcp-protocol-version', 'mcp-method', 'mcp-name'];

/** Answers one POST with a server of its own, so that no replica holds a session. */
export async function answer(peer: Peer): Promise<void> {
  const { reply } = peer;
  const [head, parsedBody] = [headOf(reply.request), reply.request.body ?? null];
  const server = serverFor(peer);
  try {
    const serve = (await isLegacyRequest(head, parsedBody)) ? serveLegacy : serveCurrent;
    const response = await serve(server, head, parsedBody);
    // No stream stays open: a subscription ends at once, since the server has nothing to notify of.
    const body = await response.text();
    void reply.status(response.status).headers(Object.fromEntries(response.headers)).send(body);
  } finally {
    await server.close();
  }
}

function serveCurrent(server: Server, head: Request, parsedBody: unknown): Promise<Response> {
  return createMcpHandler(() => server, { legacy: 'reject' }).fetch(head, { parsedBody });
}

/** The revisions before 2026-07-28. The SDK's own fallback would answer each request with an event stream. */
async function serveLegacy(server: Server, head: Request, parsedBody: unknown): Promise<Response> {
  const transport = new LegacyTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return transport.handleRequest(head, { parsedBody });
}

/** The older revisions have a code of their own for an unknown resource, which the SDK never sends. */
class LegacyTransport extends WebStandardStreamableHTTPServerTransport {
  override send(message: JSONRPCMessage, options?: { relatedRequestId?: RequestId }): Promise<void> {
    if (!isJSONRPCErrorResponse(message)) return super.send(message, options);
    const { error } = message;
    const namesResource = isJsonObject(error.data) && 'uri' in error.data;
    const code = namesResource ? ProtocolErrorCode.ResourceNotFound : error.code;
    return super.send({ ...message, error: { ...error, code } }, options);
  }
}

function serverFor(peer: Peer): Server {
  const { server } = new McpServer(
    { name: 'pawl', version: manifest.version },
    { capabilities, jsonSchemaValidator },
  );
  /** The SDK would tell the client the message of any error. */
  const refuse = (error: unknown): never => {
    if (error instanceof ProtocolError) throw error;
    const { code, detail } = explain(error, peer.reply.request, peer.core.log);
    throw new ProtocolError(ProtocolErrorCode.InternalError, detail, { code });
  };
  server.setRequestHandler('tools/list', () => listTools(peer).catch(refuse));
  server.setRequestHandler('tools/call', ({ params }) => callTool(peer, params).catch(refuse));
  server.setRequestHandler('resources/list', () => ({ resources: RESOURCES }));
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: TEMPLATES }));
  server.setRequestHandler('resources/read', ({ params }) => readResource(peer, params.uri).catch(refuse));
  return server;
}

/** What the SDK reads of a request whose body is parsed already. */
function headOf({ headers }: FastifyRequest): Request {
  const read = READ_HEADERS.flatMap((name): [string, string][] =>
    headers[name] === undefined ? [] : [[name, String(headers[name])]],
  );
  return new Request('http://localhost/mcp', { method: 'POST', headers: read });
}
