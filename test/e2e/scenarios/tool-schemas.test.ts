import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { DeskServer, saying } from '../../../libs/tools/mcp/src/server.fixture.ts';
import { calling, DONE, ONE_HOST, useWorld } from '../world.fixture.ts';

const SCHEMAS = {
  draft4: { type: 'integer', minimum: 0, exclusiveMinimum: true, maximum: '9223372036854775807' },
  draft3: { type: 'any', required: true },
  elsewhere: { $ref: 'https://example.com/count.json' },
  path: { type: 'string', pattern: String.raw`^(?!.*\.\.)[a-z./]+$` },
};

describe(`the schemas of other servers' tools (${ONE_HOST})`, () => {
  const desk = new DeskServer();
  for (const [name, value] of Object.entries(SCHEMAS)) {
    desk.tools.set(name, { inputSchema: { type: 'object', properties: { value } }, run: saying });
  }
  beforeAll(() => desk.start());
  afterAll(() => desk.stop());
  const world = useWorld(ONE_HOST, () => ({ mcp: { desk: { url: desk.url } } }));
  beforeEach(() =>
    expect
      .poll(() => world.pawl.capabilities())
      .toContainEqual(expect.objectContaining({ name: 'desk:path' })),
  );

  const gate = { approvalNamespaces: ['desk'], approvalMode: 'before' };
  const agentCalling = (tool, value, fields) =>
    world.agent({ allowedToolNamespaces: ['desk'], ...fields }, [
      calling({ name: `desk__${tool}`, args: { value } }),
      DONE,
    ]);

  test.each(['draft4', 'draft3', 'elsewhere'])(
    'a gated call to %s is asked for, edited and made',
    async (tool) => {
      const run = await world.begin(await agentCalling(tool, 4, gate));
      const [{ id, revision }] = await world.tasks(run);
      await world.pawl.tasks.approve(id, { args: { value: 5 }, revision });
      await world.end(run);
      expect(desk.calls.splice(0)).toMatchObject([{ name: tool, arguments: { value: 5 } }]);
    },
  );

  test.each([
    ['draft4', 0, 'must be > 0'],
    ['path', '../secrets', 'must match pattern'],
  ])('%s is not called with %j, with or without a gate', async (tool, value, problem) => {
    for (const fields of [{}, gate]) {
      const agent = await agentCalling(tool, value, fields);
      await world.run(agent);
      expect(world.results(agent)).toEqual([expect.stringContaining(problem)]);
    }
    expect(desk.calls).toEqual([]);
  });
});
