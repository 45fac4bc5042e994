import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import * as mcp from '@modelcontextprotocol/sdk/types.js';

/** The protocol's reference server, on standard input and output. */
export const EVERYTHING = {
  command: process.execPath,
  args: [
    resolve(
      import.meta.dirname,
      '../../../../node_modules/@modelcontextprotocol/server-everything/dist/index.js',
    ),
  ],
};

export const saying = (value, more = {}) => ({
  content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }],
  ...more,
});

/** An MCP server on streamable HTTP that owns `desk:` URIs. A restart keeps its tools and resources, and no session. */
export class DeskServer {
  /** By name: `{ run, ...listed }`. Lists come two to a page. */
  tools = new Map();
  resources = new Map();
  /** The params of each tool call. */
  calls = [];
  token;
  subscribable = true;
  /** While set, every request is answered with this status. */
  status;
  /** Is called as each request arrives. */
  beforeServing;
  private sessions = new Map();
  private http;
  private port = 0;

  get url() {
    return `http://127.0.0.1:${this.port}/mcp`;
  }

  async start() {
    this.http = createServer((request, response) => void this.serve(request, response));
    await once(this.http.listen(this.port, '127.0.0.1'), 'listening');
    this.port = this.http.address().port;
  }

  async stop() {
    this.sessions.clear();
    const closed = once(this.http.close(), 'close');
    this.http.closeAllConnections();
    await closed;
  }

  expireSessions() {
    this.sessions.clear();
  }

  /** How many sessions are subscribed to a URI, with their streams open. */
  subscribers(uri) {
    return this.listening().filter(({ uris }) => uris.has(uri)).length;
  }

  async update(uri, value) {
    this.resources.set(uri, value);
    for (const { server, uris } of this.listening())
      if (uris.has(uri)) await server.sendResourceUpdated({ uri });
  }

  async toolsChanged() {
    for (const { server } of this.listening()) await server.sendToolListChanged();
  }

  listening() {
    return [...this.sessions.values()].filter(({ streaming }) => streaming);
  }

  private async serve(request, response) {
    const { authorization, 'mcp-session-id': id } = request.headers;
    this.beforeServing?.();
    if (this.status) return response.writeHead(this.status).end();
    if (this.token && authorization !== `Bearer ${this.token}`)
      return response.writeHead(401).end(`Not for ${authorization}`);
    const session = id ? this.sessions.get(id) : await this.open();
    if (!session) return response.writeHead(404).end();
    if (request.method === 'GET') session.streaming = true;
    await session.transport.handleRequest(request, response);
  }

  private async open() {
    const capabilities = { tools: { listChanged: true }, resources: { subscribe: this.subscribable } };
    const server = new Server({ name: 'desk', version: '1' }, { capabilities });
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void this.sessions.set(id, session),
      onsessionclosed: (id) => void this.sessions.delete(id),
    });
    const session = { server, transport, uris: new Set(), streaming: false };
    const on = (schema, handle) =>
      server.setRequestHandler(schema, ({ params }, extra) => handle(params, extra));

    on(mcp.ListToolsRequestSchema, ({ cursor = '0' } = {}) => {
      const all = [...this.tools].map(([name, tool]) => ({ name, inputSchema: { type: 'object' }, ...tool }));
      const end = Number(cursor) + 2;
      return { tools: all.slice(end - 2, end), nextCursor: end < all.length ? String(end) : undefined };
    });
    on(mcp.CallToolRequestSchema, (params, extra) => {
      this.calls.push(params);
      return this.tools.get(params.name).run(params.arguments, extra);
    });
    on(mcp.ListResourceTemplatesRequestSchema, () => ({
      resourceTemplates: [{ name: 'ticket', uriTemplate: 'desk://tickets/{id}' }],
    }));
    on(mcp.ReadResourceRequestSchema, ({ uri }) => {
      if (!this.resources.has(uri)) throw new mcp.McpError(-32002, 'There is no such resource.');
      return { contents: [{ uri, text: JSON.stringify(this.resources.get(uri)) }] };
    });
    on(mcp.SubscribeRequestSchema, ({ uri }) => (session.uris.add(uri), {}));
    on(mcp.UnsubscribeRequestSchema, ({ uri }) => (session.uris.delete(uri), {}));
    await server.connect(transport);
    return session;
  }
}

/** A server with the three tools that checkpoints need. */
export class CheckpointServer extends DeskServer {
  /** The envelopes under each key, oldest first. */
  lineages = new Map();
  /** Changes or replaces what `state.put` does. */
  around = (put) => put();

  constructor() {
    super();
    const under = (key) => this.lineages.get(key) ?? [];
    const put = ({ key, seq, state }) => {
      const latest = under(key).at(-1)?.seq ?? 0;
      if (seq <= latest) return saying({ ok: false, latest });
      this.lineages.set(key, [...under(key), state]);
      return saying({ ok: true });
    };
    const get = ({ key, seq }) => {
      const state = under(key).findLast((each) => seq === undefined || each.seq === seq);
      return state ? saying({ state }) : saying(`Nothing is stored at ${key}.`, { isError: true });
    };
    this.tools.set('state.put', { run: (args) => this.around(() => put(args)) });
    this.tools.set('state.get', { run: get });
    this.tools.set('state.list', { run: ({ key }) => saying({ seqs: under(key).map(({ seq }) => seq) }) });
  }
}
