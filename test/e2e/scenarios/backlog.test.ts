import { connect } from 'nats';
import { afterEach, expect, onTestFinished, test } from 'vitest';
import { calling, DONE, notOnDbos, onBothStores, pay } from '../world.fixture.ts';

const MOST = 4;

notOnDbos('maxBacklog', 'It refuses the setting.');

onBothStores(
  'A bound on the backlog',
  (world) => {
    const post = (path, body) =>
      fetch(world.pawl.url + path, {
        method: 'POST',
        headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
        body: JSON.stringify(body),
      });
    const start = (agentRef, id?) =>
      post('/v1/runs', { id, type: 'agent:run', input: { agentRef, prompt: 'Go.' } });
    const queues = async () => (await world.pawl.fleet()).queues;
    const refusals = async () =>
      Number(
        /^pawl_starts_refused_total (\d+)/m.exec(
          await (await fetch(`${world.pawl.url}/metrics`)).text(),
        )?.[1] ?? 0,
      );

    /** A run that is let in, once there is room for it. */
    async function admitted(agentRef) {
      let response;
      await expect.poll(async () => (response = await start(agentRef)).status).toBe(200);
      return response.json();
    }

    let release;
    async function heldAgent() {
      const released = new Promise((resolve) => (release = () => resolve(DONE)));
      return world.agent({}, () => released);
    }
    async function fill() {
      const agent = await heldAgent();
      const runs = [];
      while (runs.length < MOST) runs.push(await admitted(agent));
      await expect.poll(() => world.requests(agent)).toHaveLength(MOST);
      return { agent, runs };
    }
    afterEach(async () => {
      release();
      await expect
        .poll(async () => (await queues()).filter(({ waiting, inFlight }) => waiting + inFlight > 0))
        .toEqual([]);
    });

    test('a burst gets no further than the bound, and the rest are refused with 429 and leave no run', async () => {
      const agent = await heldAgent();
      const ids = Array.from({ length: 20 }, (_, n) => `burst${n}`);
      const responses = await Promise.all(ids.map((id) => start(agent, id)));
      const refused = responses.filter(({ status }) => status === 429);

      expect(responses.filter(({ ok }) => ok)).toHaveLength(MOST);
      expect(refused).toHaveLength(20 - MOST);
      expect(refused[0].headers.get('retry-after')).toBe('1');
      expect(await refused[0].json()).toMatchObject({ code: 'BACKLOG_FULL' });
      expect(await refusals()).toBe(20 - MOST);
      const id = ids[responses.indexOf(refused[0])];
      await expect(world.pawl.runs.get(id)).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });

      release();
      await expect.poll(async () => (await start(agent, id)).status).toBe(200);
    });

    test('MCP and A2A starts are refused too, while a repeated start, an approval and a cancel go through', async () => {
      const gated = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'], approvalMode: 'before' };
      const asking = await admitted(await world.agent(gated, [calling(pay('a')), DONE]));
      const [task] = await world.tasks(asking);
      const { agent, runs } = await fill();
      const before = await refusals();

      const rpc = (path, method, params) => post(path, { jsonrpc: '2.0', id: 1, method, params });
      const message = { messageId: 'm1', role: 'ROLE_USER', parts: [{ text: 'Go.' }] };
      const a2a = await rpc(`/a2a/agent/${agent}`, 'SendMessage', { message });
      expect([a2a.status, a2a.headers.get('retry-after')]).toEqual([429, '1']);
      const mcp = await rpc('/mcp', 'tools/call', { name: `agent__${agent}`, arguments: { prompt: 'Go.' } });
      expect(await mcp.text()).toContain('BACKLOG_FULL');
      expect(await refusals()).toBe(before + 2);

      expect(await (await start(agent, runs[0].id)).json()).toMatchObject({
        id: runs[0].id,
        status: 'running',
      });
      await world.pawl.tasks.approve(task.id);
      expect((await world.end(asking)).status).toBe('completed');
      expect((await world.pawl.runs.cancel(runs[1].id)).status).toBe('cancelled');
    });

    if (world.store !== 'mesh') return;

    test('NATS starts wait in their stream, in order, and cancels pass them', async () => {
      const nats = await connect({ servers: world.nats.url });
      onTestFinished(() => nats.close());
      const publish = (subject, body) => nats.jetstream().publish(subject, JSON.stringify(body));
      const waits = (count) =>
        expect
          .poll(async () => (await queues()).find(({ name }) => name === 'intake'))
          .toMatchObject({ inFlight: count, throttled: count });
      const agentRef = await world.agent({}, [DONE]);
      const { runs } = await fill();
      const ids = Array.from({ length: 8 }, (_, n) => `queued${n}`);
      for (const id of ids) await publish('agent.run', { id, agentRef, prompt: id });
      await waits(8);

      await publish('agent.cancel', { id: ids[7] });
      expect((await world.end({ id: ids[7] })).status).toBe('cancelled');
      await expect(world.pawl.runs.get(ids[0])).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });

      // One cancel makes room for one run at a time, while the others still hold theirs.
      await publish('agent.cancel', { id: runs[0].id });
      expect((await world.end(runs[0])).status).toBe('cancelled');
      await waits(0);
      for (const id of ids.slice(0, 7)) expect((await world.end({ id })).status).toBe('completed');
      const heard = world.requests(agentRef).map(({ messages }) => messages[0].text);
      expect(heard.filter((id) => id !== ids[7])).toEqual(ids.slice(0, 7));
    });
  },
  // More starts wait than the reducer has slots.
  () => ({ maxBacklog: MOST, leaseSeconds: 15, slots: { reducer: 4, model: 16, tool: 4 } }),
);
