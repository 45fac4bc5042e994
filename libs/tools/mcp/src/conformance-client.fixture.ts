/** The client that MCP's conformance suite runs: it lists a server's tools, and calls them. */
import { createSecrets } from '@pawl/secrets';
import { McpToolServer } from './server.ts';

const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const oauth = given.client_secret && { clientId: given.client_id, secretRef: 'CLIENT' };
const secrets = createSecrets({ PAWL_SECRET_CLIENT: given.client_secret });
const server = new McpToolServer('suite', { url: process.argv.at(-1), oauth }, secrets, console);

const offering = await server.describe();
if (!offering.ok) throw new Error(offering.error.message);
const { capabilities } = offering.value;

const EXAMPLES = { string: 'a', number: 1, integer: 1, boolean: true };
/** A tool that takes a `schema` checks that the other tool's schema arrived whole. */
function exampleFor({ name, schema: { properties = {} } }) {
  if (properties.schema) return { schema: capabilities.find((other) => other.name !== name).schema };
  return Object.fromEntries(
    Object.entries(properties).flatMap(([key, { type }]) =>
      type in EXAMPLES ? [[key, EXAMPLES[type]]] : [],
    ),
  );
}

const calls =
  given.toolCalls?.map((call) => [`suite:${call.name}`, call.arguments]) ??
  capabilities.map((tool) => [tool.name, exampleFor(tool)]);
for (const [tool, args] of calls) {
  const call = { context: {}, runId: 'r', idempotencyKey: tool, signal: new AbortController().signal };
  console.log(tool, JSON.stringify(await server.call(tool, args, call)));
}
await server.close();
