import { afterAll, beforeAll, expect, test } from 'vitest';
import { DeskServer, saying } from '../../../libs/tools/mcp/src/server.fixture.ts';
import { calling, DONE, onEveryHost, pay } from '../world.fixture.ts';

const desk = new DeskServer();
beforeAll(() => desk.start());
afterAll(() => desk.stop());

const executions = (name) => desk.calls.filter((call) => call.name === name).length;

/** Acts, and then its server restarts before it has answered. A second call succeeds. */
function dyingOnce(name, annotations) {
  async function run() {
    if (executions(name) === 1) await desk.stop().then(() => desk.start());
    return saying('Done.');
  }
  desk.tools.set(name, { annotations, run });
}
dyingOnce('ship', { idempotentHint: false });
dyingOnce('label', { idempotentHint: true });

onEveryHost(
  'a call whose outcome is unknown',
  (world) => {
    beforeAll(() => void (desk.calls = []));

    const begin = async (fields, call) => world.begin(await world.agent(fields, [calling(call), DONE]));
    const gate = (namespace) => ({ allowedToolNamespaces: [namespace], approvalNamespaces: [namespace] });

    async function taskOf(run, kind) {
      const open = async () => (await world.pawl.tasks.list({ runId: run.id })).items;
      await expect.poll(open).toMatchObject([{ kind }]);
      return (await open())[0];
    }
    const approve = async (run) => world.pawl.tasks.approve((await world.tasks(run))[0].id);

    function throwOnce(tag) {
      world.handlers.set(tag, () => {
        world.handlers.delete(tag);
        throw new Error('The receipt could not be printed.');
      });
    }

    test('an approved handler that pays and then throws runs once, until a person approves again', async () => {
      throwOnce('rent');
      const run = await begin(gate('pay'), pay('rent'));
      await approve(run);
      const task = await taskOf(run, 'unknown-outcome');
      expect(world.tags).toEqual(['rent']);

      await world.pawl.tasks.approve(task.id);
      expect((await world.end(run)).status).toBe('completed');
      expect(world.tags).toEqual(['rent', 'rent']);
    });

    test('the same handler is retried when no gate covers it', async () => {
      throwOnce('tip');
      const run = await begin({ allowedToolNamespaces: ['pay'] }, pay('tip'));
      expect((await world.end(run)).status).toBe('completed');
      expect(world.tags).toEqual(['tip', 'tip']);
    });

    test('an MCP tool that does not declare itself safe to repeat runs once when its server dies', async () => {
      const run = await begin({ allowedToolNamespaces: ['desk'] }, { name: 'desk__ship', args: {} });
      await world.pawl.tasks.reject((await taskOf(run, 'unknown-outcome')).id);
      await world.end(run);
      expect(executions('ship')).toBe(1);
    });

    test('a tool that declares itself safe to repeat is retried although it was gated', async () => {
      const run = await begin(gate('desk'), { name: 'desk__label', args: {} });
      await approve(run);
      expect((await world.end(run)).status).toBe('completed');
      expect(executions('label')).toBe(2);
    });

    test('an approved call that its server turned away is sent again, and nobody is asked twice', async () => {
      const run = await begin(gate('desk'), { name: 'desk__ship', args: {} });
      const before = executions('ship');
      await world.tasks(run);
      desk.status = 429;
      await approve(run);
      await expect.poll(() => world.events(run, 'call.deferred')).not.toEqual([]);
      desk.status = undefined;
      expect((await world.end(run)).status).toBe('completed');
      expect(executions('ship')).toBe(before + 1);
    });
  },
  () => ({ mcp: { desk: { url: desk.url } } }),
);
