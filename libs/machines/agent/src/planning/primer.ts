import { isPlanningTool } from '@pawl/calls';
import { isJsonObject, type Capability, type JsonObject } from '@pawl/kernel';

export const EXAMPLE = {
  start: 'ask',
  nodes: {
    ask: {
      kind: 'human',
      payload: { $from: 'draft' },
      timeout_ms: 3_600_000,
      writes: 'reply',
      edges: { replied: 'end', timeout: 'end' },
    },
    end: { kind: 'halt', status: 'completed', result_from: 'reply' },
  },
};

const PRIMER = `A graph: {"start": id, "nodes": {id: node}}. It must be able to reach a halt, and may loop.
A node has a "kind". Except in branch and halt, "writes": key puts its result or error on a shared board ("writes_mode": overwrite, append, merge or union), and "edges": {label: id} says where to go next. The labels are ok and error, unless given below; one with no edge crashes the run.
In args, value, items, handles and payload, {"$from": key, "pointer"?: "/a/0", "default"?} stands for a value of the board. "reads": [key] shows values to a model.
Kinds:
tool {server, tool, args}: calls one of your own tools; a__b is server "a", tool "b".
assign {value | expr, writes}: expr is CEL over the board's keys.
branch {cases: [{when, goto: id}], default: id}: when is {"op": "eq" | "ne" | "lt" | "gt" | "contains", key, pointer?, value} or {"op": "cel", expr}.
agent {instruction, reads?}: an agent with at most your tools.
infer {prompt, reads?, schema: {field: "string" | "number" | "boolean" | "array" | "object"}}: a model gives one such object.
foreach {items, body: graph, parallel?: 1-8}: the body's board gains "item" and "index"; gives the array of results.
parallel {branches: {name: graph}}: gives the results by name.
subgraph {graph, async?}: runs on an empty board; async gives a handle.
join {handles, timeout_ms}: collects async subgraphs; ok, error, timeout.
wait {on_uri, timeout_ms}: waits for a signal; updated, timeout.
human {payload, timeout_ms}: asks a person; replied, timeout.
halt {status: "completed" | "refused" | "crashed", result_from?: key}.
Example: ${JSON.stringify(EXAMPLE)}`;

/**
 * Teaches the language once, in the first of the planning tools that takes a graph. It goes with the argument,
 * because some providers cap a tool's own description.
 */
export function withPrimer<Tool extends Capability>(tools: readonly Tool[]): Tool[] {
  const first = tools.find((tool) => isPlanningTool(tool.name) && isJsonObject(propertiesOf(tool).workflow));
  const workflow = { type: 'object', description: PRIMER };
  return tools.map((tool) =>
    tool === first
      ? { ...tool, schema: { ...tool.schema, properties: { ...propertiesOf(tool), workflow } } }
      : tool,
  );
}

function propertiesOf({ schema }: Capability): JsonObject {
  return schema.properties as JsonObject;
}
