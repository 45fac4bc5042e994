// The five ways into Pawl. `run` gives a run's output. `runWithPause` also calls `decide` once the interface has
// told that the run waits for a person.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { SendMessageRequest, Task } from '@a2a-js/sdk';
import { ClientFactory } from '@a2a-js/sdk/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { connect } from '@nats-io/transport-node';
import manifest from '../../package.json' with { type: 'json' };
import { post } from '../lib/http.mjs';

const { PawlClient } = await import(`../../${manifest.exports['.'].default}`);

const KINDS = {
  agent: { type: 'agent:run', ref: 'agentRef' },
  workflow: { type: 'workflow:run', ref: 'workflowRef', holder: 'board' },
  process: { type: 'process:start', ref: 'processRef', holder: 'variables' },
  case: { type: 'case:start', ref: 'caseRef', holder: 'variables' },
};

const argumentsOf = ({ kind, values }) => (KINDS[kind].holder ? { [KINDS[kind].holder]: values } : values);

function startOf(order) {
  const { type, ref } = KINDS[order.kind];
  const input = { [ref]: order.name, ...argumentsOf(order) };
  return { id: randomUUID(), type, input, conversationId: order.conversationId };
}

function outputOf({ status, output, error }) {
  assert.equal(status, 'completed', error?.message);
  return output;
}

async function nats(pawl, { natsUrl }) {
  if (!natsUrl) return { absent: 'no NATS' };
  const connection = await connect({ servers: natsUrl });
  const finish = async ({ type, input, ...start }) =>
    outputOf(await pawl.finish(type, { ...start, ...input }));
  return {
    run: (order) => finish(startOf(order)),
    async runWithPause(order, decide) {
      const start = startOf(order);
      const events = connection.subscribe('task.event.opened');
      await connection.flush();
      const decideWhenAsked = async () => {
        for await (const event of events) if (event.json().task.runId === start.id) break;
        await decide();
      };
      return (await Promise.all([finish(start), decideWhenAsked()]))[0];
    },
    close: () => connection.close(),
  };
}

function http(pawl, { url }) {
  const { port } = new URL(url);
  return {
    run: async (order) => outputOf(JSON.parse(await post(port, startOf(order), '/v1/runs?wait=120'))),
    async runWithPause(order, decide) {
      const { id } = JSON.parse(await post(port, startOf(order), '/v1/runs'));
      const { body } = await fetch(`${url}/v1/runs/${id}/events`, {
        headers: { accept: 'text/event-stream' },
      });
      let heard = '';
      for await (const text of body.pipeThrough(new TextDecoderStream()))
        if ((heard += text).includes('task.opened')) break;
      await decide();
      return outputOf(await pawl.get(`/v1/runs/${id}?wait=120`));
    },
  };
}

function client(_, { url }) {
  const pawl = new PawlClient({ url });
  return {
    run: async (order) => outputOf(await pawl.run(startOf(order))),
    async runWithPause(order, decide) {
      const { id } = await pawl.runs.start(startOf(order));
      for await (const { type } of pawl.runs.watch(id)) if (type === 'task.opened') break;
      await decide();
      return outputOf(await pawl.runs.wait(id));
    },
  };
}

async function mcp(_, { url }) {
  const peer = new Client({ name: 'bench', version: '1' });
  await peer.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`)));
  const call = async (name, args) => (await peer.callTool({ name, arguments: args })).structuredContent;
  const start = (order) =>
    call(`${order.kind}__${order.name}`, { ...argumentsOf(order), conversationId: order.conversationId });
  return {
    run: async (order) => outputOf(await start(order)),
    async runWithPause(order, decide) {
      const { id } = await start(order);
      await decide();
      return outputOf(await call('runs__get', { id }));
    },
    close: () => peer.close(),
  };
}

function a2a(_, { url }) {
  const peers = new Map();
  async function send({ kind, name, values: { prompt, ...data }, conversationId: contextId }) {
    if (!peers.has(name))
      peers.set(name, await new ClientFactory().createFromUrl(`${url}/a2a/${kind}/${name}/`));
    const peer = peers.get(name);
    const parts = [prompt === undefined ? { data } : { text: prompt }];
    const message = { messageId: randomUUID(), role: 'ROLE_USER', contextId, parts };
    return { peer, task: Task.toJSON(await peer.sendMessage(SendMessageRequest.fromJSON({ message }))) };
  }
  function resultOf({ status, artifacts }) {
    assert.equal(status.state, 'TASK_STATE_COMPLETED', JSON.stringify(status));
    return artifacts[0].parts[1].data;
  }
  return {
    run: async (order) => resultOf((await send(order)).task),
    async runWithPause(order, decide) {
      const { peer, task } = await send(order);
      assert.equal(task.status.state, 'TASK_STATE_AUTH_REQUIRED');
      let artifact;
      // A task that has ended cannot be subscribed to, so the decision waits for the stream's first event.
      for await (const { payload } of peer.resubscribeTask({ id: task.id })) {
        if (payload.$case === 'task') await decide();
        if (payload.value.lastChunk) ({ artifact } = payload.value);
      }
      assert.ok(artifact, `Task ${task.id} ended without a result.`);
      return artifact.parts[1].content.value;
    },
  };
}

export const INTERFACES = { nats, http, client, mcp, a2a };
