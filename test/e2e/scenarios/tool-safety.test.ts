import { describe, expect, test } from 'vitest';
import { EVERYTHING } from '../../../libs/tools/mcp/src/server.fixture.ts';
import { API_KEY, calling, DONE, ONE_HOST, pay, shop, useWorld } from '../world.fixture.ts';

describe(`what tools cannot do (${ONE_HOST})`, () => {
  const world = useWorld(ONE_HOST, () => ({
    http: { allow: ['127.0.0.1'] },
    mcp: { broken: { command: process.execPath, args: ['-e', ''] }, demo: EVERYTHING },
  }));

  test('a model cannot approve a task through the gateway', async () => {
    const gated = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'], approvalMode: 'before' };
    const waiting = await world.begin(await world.agent(gated, [calling(pay('rent')), DONE]));
    const [task] = await world.tasks(waiting);
    const url = new URL(`/v1/tasks/${encodeURIComponent(task.id)}/approve`, world.pawl.url).href;
    const args = { url, method: 'POST', body: {}, headers: { 'pawl-tool-request': '' } };
    const agent = await world.agent({ allowedToolNamespaces: ['http'] }, [
      calling({ name: 'http__request', args }),
      DONE,
    ]);
    await world.run(agent);
    expect(JSON.parse(world.results(agent)[0])).toMatchObject({
      status: 403,
      body: expect.stringContaining('tools'),
    });
    expect([await world.tasks(waiting), world.tags]).toEqual([[task], []]);
  });

  test("a secret in a handler's error reaches neither the journal nor the model", async () => {
    world.handlers.set('leak', () => {
      throw Object.assign(new Error(`GET /a?key=${API_KEY} failed`), { name: 'ToolError', code: 'DOWN' });
    });
    const agent = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('leak')), DONE]);
    const run = await world.run(agent);
    expect(world.results(agent)).toEqual([expect.stringContaining('key=[secret] failed')]);
    expect(JSON.stringify(await world.pawl.runs.journal(run.id))).not.toContain(API_KEY);
  });

  test('an agent whose MCP server has never answered fails, and its model is not asked', async () => {
    const agent = await world.agent({ allowedToolNamespaces: ['demo', 'broken:look'] }, [DONE]);
    const { error } = await world.run(agent);
    expect(error).toMatchObject({ code: 'MCP_UNAVAILABLE', message: expect.stringContaining('broken') });
    expect(world.requests(agent)).toEqual([]);
  });

  test('an agent that needs only the other servers runs', async () => {
    const run = await world.run(await world.agent({ allowedToolNamespaces: ['demo'] }, [DONE]));
    expect(run.status).toBe('completed');
  });
});
