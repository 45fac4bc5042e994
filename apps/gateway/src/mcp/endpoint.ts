import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import type { FastifyRequest } from 'fastify';
import manifest from 'pawl/package.json' with { type: 'json' };
import { explain } from '../http/problem-filter.ts';
import type { Peer } from '../peer/peer.ts';
import { readResource, RESOURCES, TEMPLATES } from './resources.ts';
import { callTool, listTools } from './tools.ts';

/** Each server would otherwise build its own. */
const jsonSchemaValidator = new AjvJsonSchemaValidator();

/** Answers one POST with a server of its own, so that no replica holds a session. */
export async function answer(peer: Peer): Promise<void> {
  const { reply } = peer;
  const server = serverFor(peer);
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  try {
    const parsedBody = reply.request.body ?? null;
    const response = await transport.handleRequest(headOf(reply.request), { parsedBody });
    const body = await response.text();
    void reply.status(response.status).headers(Object.fromEntries(response.headers)).send(body);
  } finally {
    await server.close();
  }
}

function serverFor(peer: Peer): McpServer['server'] {
  const { server } = new McpServer(
    { name: 'pawl', version: manifest.version },
    { capabilities: { tools: {}, resources: {} }, jsonSchemaValidator },
  );
  /** The SDK would tell the client the message of any error. */
  const refuse = (error: unknown): never => {
    if (error instanceof McpError) throw error;
    const { code, detail } = explain(error, peer.reply.request, peer.core.log);
    throw new McpError(ErrorCode.InternalError, detail, { code });
  };
  server.setRequestHandler(ListToolsRequestSchema, () => listTools(peer).catch(refuse));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => callTool(peer, params).catch(refuse));
  server.setRequestHandler(ListResourcesRequestSchema, () => ({ resources: RESOURCES }));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: TEMPLATES }));
  server.setRequestHandler(ReadResourceRequestSchema, ({ params }) =>
    readResource(peer, params.uri).catch(refuse),
  );
  return server;
}

/** What the transport reads of a request whose body is parsed already. */
function headOf({ headers }: FastifyRequest): Request {
  const read = ['accept', 'content-type', 'mcp-protocol-version'].flatMap((name): [string, string][] =>
    headers[name] === undefined ? [] : [[name, String(headers[name])]],
  );
  return new Request('http://localhost/mcp', { method: 'POST', headers: read });
}
