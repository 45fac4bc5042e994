import { expect, test } from 'vitest';
import { loadConfig } from './config.ts';
import { folderWith } from './folder.fixture.ts';

async function serverWith(settings) {
  const folder = await folderWith({ 'pawl.yaml': `mcp:\n  desk: { ${settings} }\n` });
  return (await loadConfig({}, folder)).mcp.desk;
}

test.each(['2.50', '9007199254740993', '007', '1e3', '0x1F', '+49', 'True', '.inf'])(
  'an argument or a variable written as %s reaches its server so',
  async (typed) => {
    const server = await serverWith(
      `command: desk, args: [${typed}], env: { A: ${typed} }, timeoutSeconds: 5`,
    );
    expect(server).toMatchObject({ args: [typed], env: { A: typed }, timeoutSeconds: 5 });
  },
);

test.each([
  'command: desk, env: { KEY: "${KEY}" }',
  'command: desk, env: { KEY: "Bearer ${env:KEY}" }',
  'command: desk, env: { KEY: $KEY }',
  'command: desk, args: ["--key=${KEY:-none}"]',
  'url: "https://desk.example/mcp?key=${KEY}"',
])('a variable that nothing would fill in is refused: %s', async (settings) => {
  await expect(serverWith(settings)).rejects.toThrow(/names a variable.*secretRef/);
});

test.each([
  'command: desk, args: ["Bearer ${KEY}"], env: { KEY: { secretRef: DESK } }',
  'command: sh, args: [-c, "exec desk ${HOME}"]',
  'command: desk, env: { PRICE: $5 }',
])('a variable that the program itself fills in, or a mere dollar sign, is kept: %s', async (settings) => {
  await expect(serverWith(settings)).resolves.toHaveProperty('command');
});

test('a tool cannot be both repeatable and unrepeatable', async () => {
  await expect(serverWith('command: desk, repeatable: [a], unrepeatable: [a]')).rejects.toThrow('lists a,');
});

test('headers and a client id are text as they were typed', async () => {
  const settings =
    'headers: { x-version: 1.10, x-key: { secretRef: A } }, oauth: { clientId: 007, secretRef: B }';
  expect(await serverWith(`url: "https://desk.example", ${settings}`)).toMatchObject({
    headers: { 'x-version': '1.10', 'x-key': { secretRef: 'A' } },
    oauth: { clientId: '007', secretRef: 'B' },
  });
});

test.each([
  ['headers: { "a b": c }', 'is not the name of a header'],
  ['headers: { a: "b\\nc" }', 'must be one line'],
  ['headers: { x-a: b, X-A: c }', 'is given twice'],
  ['headers: { Mcp-Session-Id: a }', 'Pawl sets itself'],
  ['headers: { a: "Bearer ${KEY}" }', 'names a variable'],
  ['headers: { Authorization: a }, secretRef: A', 'Keep one of them'],
  ['oauth: { clientId: a, secretRef: B }, secretRef: A', 'Keep one of them'],
  ['oauth: { clientId: a, secretRef: B, scopes: [a b] }', 'one scope'],
])('credentials that cannot work are refused: %s', async (settings, problem) => {
  await expect(serverWith(`url: "https://desk.example", ${settings}`)).rejects.toThrow(problem);
});
