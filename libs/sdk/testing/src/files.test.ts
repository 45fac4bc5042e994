import { expect, test } from 'vitest';
import { door, OPEN, start } from './agents.fixture.ts';

const PHOTO = { type: 'file', mediaType: 'image/png', data: 'AAAA' };
const NOTES = { type: 'file', mediaType: 'text/plain', data: 'SGku', name: 'a.txt' };

test('a script sees the files that the spec allows, and a marker for each', async () => {
  const agents = { main: { allowedToolNamespaces: ['door'], fileTypes: ['image/*'] } };
  const { pawl, model } = await start(agents, [OPEN, { text: 'Done.' }], { connectors: [door(() => PHOTO)] });
  await pawl.run({ agentRef: 'main', prompt: [{ type: 'text', text: 'Look.' }, PHOTO, NOTES] });

  const [asked, , result] = model.requests[1].messages;
  expect(asked).toStrictEqual({
    role: 'user',
    text: 'Look.\n[file: image/png]\n[file "a.txt": text/plain]',
    files: [PHOTO],
  });
  expect(result).toMatchObject({ role: 'tool', text: '[file: image/png]', files: [PHOTO] });
});

test('a list of texts reaches a script as plain text does', async () => {
  const { pawl, model } = await start({ main: {} }, [{ text: 'Done.' }]);
  await pawl.run({ agentRef: 'main', prompt: [{ type: 'text', text: 'Go.' }] });
  expect(model.requests[0].messages).toStrictEqual([{ role: 'user', text: 'Go.' }]);
});
