import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { calling, DONE, onEveryHost } from '../world.fixture.ts';

const SECRET = 'crm-key-that-must-not-leak';
const folder = mkdtempSync(join(tmpdir(), 'pawl-openapi-'));
const document = join(folder, 'crm.json');

/** The statuses that the API will answer with, and the idempotency keys that it has got. */
let statuses = [];
let keys = [];
const server = createServer(({ headers }, response) => {
  keys.push(headers['idempotency-key']);
  response.writeHead(statuses.shift() ?? 200).end(`Seen: ${headers.authorization}`);
});

beforeAll(async () => {
  const paths = { '/notes': { get: { operationId: 'list' }, post: { operationId: 'add' } } };
  writeFileSync(document, JSON.stringify({ openapi: '3.1.0', paths }));
  process.env.PAWL_SECRET_CRM = SECRET;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return () => {
    server.close();
    rmSync(folder, { recursive: true });
  };
});

onEveryHost(
  'an OpenAPI document',
  (world) => {
    function agentFor(operation, answers, spec = {}) {
      [statuses, keys] = [answers, []];
      const turns = [calling({ name: `crm__${operation}`, args: {} }), DONE];
      return world.agent({ allowedToolNamespaces: ['crm'], ...spec }, turns);
    }

    test('has a write that met a rate limit sent again with its key, and its secret kept from the model', async () => {
      const agent = await agentFor('add', [429]);
      expect((await world.run(agent)).status).toBe('completed');
      expect(keys).toEqual([expect.any(String), keys[0]]);
      expect(world.results(agent)).toEqual([expect.stringContaining('Seen: Bearer [secret]')]);
      expect(world.logs.join()).not.toContain(SECRET);
    });

    test('asks a person about a write that met a server error', async () => {
      const run = await world.begin(await agentFor('add', [500]));
      const [task] = await world.tasks(run);
      expect([task.kind, keys.length]).toEqual(['unknown-outcome', 1]);
      await world.pawl.tasks.approve(task.id);
      await world.end(run);
      expect(keys).toEqual([keys[0], keys[0]]);
    });

    test('holds a gated write until it is approved', async () => {
      const run = await world.begin(await agentFor('add', [], { approvalNamespaces: ['crm'] }));
      const [task] = await world.tasks(run);
      expect(keys).toEqual([]);
      await world.pawl.tasks.approve(task.id);
      await world.end(run);
      expect(keys).toHaveLength(1);
    });

    test('tells the model of a read that fails three times', async () => {
      const agent = await agentFor('list', [500, 500, 500]);
      await world.run(agent);
      expect(world.results(agent)).toEqual([expect.stringContaining('HTTP_500')]);
      expect(keys).toHaveLength(3);
    });
  },
  () => ({
    openapi: { crm: { document, baseURL: `http://127.0.0.1:${server.address().port}`, secretRef: 'CRM' } },
  }),
);
