// A feature's `prepare` publishes what one size needs, and gives a function that makes and checks one run of it.
import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { post } from '../lib/http.mjs';
import { digest } from './connector.mjs';
import * as flows from './flows.mjs';

const SMALL = 200;
const LARGE = 256 * 1024;

/** Every run gets new random input, so that neither compression nor a cache hides its size. */
const textOf = (bytes) => randomBytes(bytes * 0.75).toString('base64url');

/** Records of about 64 bytes each. */
const recordsOf = (bytes) =>
  Array.from({ length: bytes / 64 }, (_, id) => ({ id, name: textOf(16), price: id / 4, tags: ['new'] }));

const sizes = (usual, many, unit) => ({
  small: { count: usual, bytes: SMALL },
  '256 KB': { count: usual, bytes: LARGE },
  [`${many} ${unit}`]: { count: many, bytes: SMALL },
});

const flow = (kind, define, lastOf) => ({
  sizes: { ...sizes(3, 100, 'steps'), '256 KB through 100 steps': { count: 100, bytes: LARGE } },
  async prepare(pawl, name, { count, bytes }) {
    const { file, source } = define(name, count);
    await pawl.publish(file, source);
    return async (door) => {
      const data = recordsOf(bytes);
      const output = await door.run({ kind, name, values: { data } });
      assert.equal(lastOf(output), Array.from({ length: count }).reduce(digest, data));
    };
  },
});

const publishAgent = (pawl, name, calls, fields) =>
  pawl.publishAgent(name, { model: `calls-${calls}`, allowedToolNamespaces: [], ...fields });

function assertResults({ text }, count, resultOf) {
  const lines = text.split('\n');
  assert.equal(lines.length, count, text.slice(0, 500));
  for (const [index, line] of lines.entries()) assert.ok(line.includes(resultOf(index)), line.slice(0, 500));
}

const conversation = {
  sizes: sizes(3, 100, 'turns'),
  async prepare(pawl, name, { count, bytes }) {
    await publishAgent(pawl, name, 0);
    return async (door) => {
      const conversationId = randomUUID();
      const prompts = [];
      while (prompts.length < count) {
        const prompt = textOf(prompts.length === 0 ? bytes : SMALL);
        prompts.push(prompt);
        const { text } = await door.run({ kind: 'agent', name, values: { prompt }, conversationId });
        assert.equal(text, digest(prompts));
      }
    };
  },
};

const subAgent = {
  sizes: sizes(1, 30, 'children'),
  async prepare(pawl, name, { count, bytes }) {
    await publishAgent(pawl, `${name}-child`, 0);
    await publishAgent(pawl, name, count, { subAgents: [`${name}-child`] });
    return async (door) => {
      const prompt = textOf(bytes);
      const output = await door.run({ kind: 'agent', name, values: { prompt } });
      assertResults(output, count, (index) => digest([`${index} ${prompt}`]));
    };
  },
};

/** Only the HTTP API decides a task. An interface starts the run, tells that it waits, and gives its end. */
const approval = {
  sizes: sizes(1, 30, 'calls'),
  async prepare(pawl, name, { count, bytes }) {
    const gate = { allowedToolNamespaces: ['wide'], approvalNamespaces: ['wide'], approvers: [name] };
    await publishAgent(pawl, name, count, gate);
    const { port } = new URL(pawl.members[0].url);
    const approveAll = async () => {
      const { items } = await pawl.get(`/v1/tasks?group=${name}&limit=${count}`);
      assert.equal(items.length, count);
      for (const { id } of items) await post(port, {}, `/v1/tasks/${id}/approve`);
    };
    return async (door) => {
      const prompt = textOf(bytes);
      const output = await door.runWithPause({ kind: 'agent', name, values: { prompt } }, approveAll);
      assertResults(output, count, (index) => digest(`${index} ${prompt}`));
    };
  },
};

export const FEATURES = {
  workflow: flow('workflow', flows.workflow, ({ result }) => result.digest),
  process: flow('process', flows.process, ({ last }) => last),
  case: flow('case', flows.casePlan, ({ last }) => last),
  conversation,
  'sub-agent': subAgent,
  approval,
};
