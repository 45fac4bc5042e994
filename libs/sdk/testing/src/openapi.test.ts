import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderOf } from '../../../tools/connectors/src/call.fixture.ts';
import { serve } from '../../../tools/connectors/src/http/http.fixture.ts';
import { door, GO, OPEN, start } from './agents.fixture.ts';

test.each([
  ['is called', [], 'swung'],
  ['gives way to a connector of the same name', [door(() => 'fake')], 'fake'],
])("the configuration's API %s", async (_, connectors, result) => {
  const { url } = await serve((response) => response.end('swung'));
  const folder = folderOf({
    'pawl.yaml': `openapi: { door: { document: door.yaml, baseURL: "${url}" } }`,
    'door.yaml': 'openapi: 3.1.0\npaths: { /door: { post: { operationId: open } } }',
  });
  const options = { config: join(folder, 'pawl.yaml'), connectors };
  const { pawl, model } = await start(
    { main: { allowedToolNamespaces: ['door'] } },
    [OPEN, { text: 'Done.' }],
    options,
  );

  await pawl.run(GO);
  expect(model.requests[1].messages.at(-1).text).toContain(result);
});
