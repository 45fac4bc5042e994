import { beforeAll, expect, test } from 'vitest';
import { row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { DeskServer, saying } from '../../../libs/tools/mcp/src/server.fixture.ts';
import { calling, DONE, ONE_HOST, useWorld } from '../world.fixture.ts';

const [NINE, TEN] = [{ at: '2027-01-02T09:00' }, { at: '2027-01-02T10:00' }];

const desk = new DeskServer();
desk.tools.set('book', {
  inputSchema: { type: 'object', properties: { at: { type: 'string', format: 'date-time' } } },
  run: ({ at }) => saying(`Booked for ${at}.`),
});
beforeAll(async () => (await desk.start(), () => desk.stop()));
const world = useWorld(ONE_HOST, () => ({ mcp: { desk: { url: desk.url } } }));

test.each([
  ['its own call', { name: 'desk__book', args: NINE }],
  [
    "its graph's call",
    {
      name: 'workflow__run',
      args: { workflow: row({ kind: 'tool', server: 'desk', tool: 'book', args: NINE }) },
    },
  ],
])("an agent's gate on %s leaves formats to the server, also in an approver's edit", async (_, call) => {
  desk.calls = [];
  const gated = { approvalNamespaces: ['desk'], approvalMode: 'before' };
  const agent = await world.agent({ allowedToolNamespaces: ['desk', 'workflow'], ...gated }, [
    calling(call),
    DONE,
  ]);
  const run = await world.begin(agent);
  const [{ id }] = await world.tasks(run);
  await expect(world.pawl.tasks.approve(id, { args: { at: 10 } })).rejects.toThrow('do not fit');
  await world.pawl.tasks.approve(id, { args: TEN });
  await world.end(run);
  expect(desk.calls.map((each) => each.arguments)).toEqual([TEN]);
});
