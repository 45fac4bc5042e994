import { connect } from 'nats';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { call, from, listen, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { onEveryHost } from '../world.fixture.ts';

/** As `JSON.stringify` writes it, so that what comes back is compared byte for byte, key order included. */
const AWKWARD = String.raw`{"z":[9007199254740992,1190345512876543200,1e+308,5e-324,0.1,-1e-7],"a":"1190345512876543211","__proto__":{"constructor":"007"},"nul\u0000":"\u0000\\u0000 e${'\u0301 \uFEFF\u2028\uFFFF'}😀\r\n","":[null,{},[]]}`;

const REFUSED = [
  ['1190345512876543211', 'x is 1190345512876543211, which cannot be kept exactly'],
  ['0.10000000000000000001', 'x is 0.10000000000000000001'],
  ['1e-999', 'x is 1e-999'],
  ['{"sum":1,"sum":9000}', 'x.sum is written twice'],
  [String.raw`"\ud83d"`, 'x holds half of a surrogate pair'],
];

/** Stands for the value in a request, which is put in as text, so that no JavaScript number is made of it. */
const X = { x: 'THE VALUE' };
const withValue = (request, json) => JSON.stringify(request).replace('"THE VALUE"', () => json);

/** Passes `x` to a tool and takes it back, so that it crosses every queue and the journal. */
const echo = (key, pointer?) => call('echo', { args: { tag: 'echo', x: from(key, pointer) }, writes: 'out' });
const QUESTION = { kind: 'human', payload: {}, timeout_ms: 86_400_000, writes: 'answer' };

onEveryHost('a value', (world) => {
  let nats;
  let count = 0;
  beforeAll(async () => {
    await world.pawl.publish({ file: 'echo.json', source: JSON.stringify(row(echo('x'))) });
    if (world.nats) nats = await connect({ servers: world.nats.url });
  });
  afterAll(() => nats?.close());

  async function post(path, request, json) {
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    const body = withValue(request, json);
    return (await fetch(world.pawl.url + path, { method: 'POST', headers, body })).json();
  }
  const rpc = (path, method, params, json) => post(path, { jsonrpc: '2.0', id: 1, method, params }, json);

  /** Each sends the JSON, and gives the run that it reached or the refusal. */
  const doors = {
    async 'a start over HTTP'(json) {
      const start = { type: 'workflow:run', input: { workflowRef: 'echo', board: X } };
      const { id, detail } = await post('/v1/runs', start, json);
      return { id, refusal: detail };
    },
    async 'a signal'(json) {
      const uri = `test://${++count}`;
      const { id } = await world.flow(row(listen(uri), echo('heard', '/x')));
      await expect.poll(async () => (await world.pawl.runs.get(id)).status).toBe('waiting');
      return { id, refusal: (await post('/v1/signals', { uri, value: X }, json)).detail };
    },
    async 'the answer to a task'(json) {
      const run = await world.flow(row(QUESTION, echo('answer', '/x')));
      const [task] = await world.tasks(run);
      const { detail } = await post(`/v1/tasks/${encodeURIComponent(task.id)}/reply`, { value: X }, json);
      return { id: run.id, refusal: detail };
    },
    async MCP(json) {
      const { result } = await rpc(
        '/mcp',
        'tools/call',
        { name: 'workflow__echo', arguments: { board: X } },
        json,
      );
      return { id: result.structuredContent.id, refusal: result.structuredContent.error?.message };
    },
    async A2A(json) {
      const message = { messageId: `m${++count}`, role: 'ROLE_USER', parts: [{ data: X }] };
      const { result, error } = await rpc('/a2a/workflow/echo', 'SendMessage', { message }, json);
      return { id: result?.task.id, refusal: error?.message };
    },
    ...(world.store === 'mesh' && {
      async NATS(json) {
        const id = `nats-${++count}`;
        const results = nats.subscribe(`workflow.result.${id}`, { max: 1 });
        await nats
          .jetstream()
          .publish('workflow.run', withValue({ id, workflowRef: 'echo', board: X }, json));
        for await (const result of results) return { id, refusal: result.json().error?.message };
      },
    }),
  };

  describe.each(Object.keys(doors))('sent through %s', (door) => {
    test('reaches a tool and comes back as it was written', async () => {
      world.handlers.set('echo', ({ x }) => x);
      const { id, refusal } = await doors[door](AWKWARD);
      expect(refusal).toBeUndefined();
      expect(JSON.stringify((await world.end({ id })).output.result)).toBe(AWKWARD);
      expect(world.calls.map(({ args }) => JSON.stringify(args.x))).toEqual([AWKWARD]);
    });

    test('is refused by name if it cannot be kept', async () => {
      const answers = await Promise.all(REFUSED.map(([json]) => doors[door](json)));
      expect(answers.map(({ refusal }) => refusal)).toEqual(
        REFUSED.map(([, reason]) => expect.stringContaining(reason)),
      );
      expect(world.calls).toEqual([]);
    });
  });

  test('that is large enough to be stored apart comes back as it was written', async () => {
    world.handlers.set('echo', ({ x }) => x);
    const json = `{"__proto__":[${Array(1000).fill(AWKWARD).join()}],"after":1}`;
    const run = await world.end(await doors['a start over HTTP'](json));
    expect(JSON.stringify(run.output.result)).toBe(json);
  });

  test('in the context comes back as it was written', async () => {
    const context = JSON.parse(AWKWARD);
    await world.end(await world.flow(row(call('a')), {}, { context }));
    expect(JSON.stringify(world.calls[0].context)).toBe(AWKWARD);
  });

  test('that the client cannot write as JSON is refused by name', async () => {
    await expect(world.flow(row(call('a')), { board: { sum: NaN } })).rejects.toMatchObject({
      code: 'INVALID_INPUT',
      message: expect.stringContaining('input.board.sum must be a finite number'),
    });
  });
});
