import { expect, test } from 'vitest';
import { openStore, spec, start } from '../core.fixture.ts';

async function admit(allowlist, settings, registered = []) {
  const core = openStore().process({ settings });
  for (const namespace of registered)
    await core.registry.register(namespace, [{ name: `${namespace}:do`, description: 'Does.', schema: {} }]);
  await core.definitions.publish(spec(`allowedToolNamespaces: [${allowlist}]`), { reactivate: true });
  return core.admissions.admit(start('r'));
}

test.each([
  ['an external worker', 'kit:shout', { externalTools: { kit: {} } }, ['shop']],
  ['a configured connector', 'kit', { connectors: ['kit.js'] }, []],
  ['a built-in connector', 'http', {}, ['shop']],
  ['the knowledge base', 'kb', { kb: { dir: 'notes' } }, ['shop']],
])('an agent does not run without the tools of %s', async (_, allowlist, settings, registered) => {
  expect(await admit(allowlist, settings, registered)).toMatchObject({
    ok: false,
    error: { code: 'TOOLS_NOT_REGISTERED', message: expect.stringContaining(allowlist.split(':')[0]) },
  });
});

test.each([
  ['its tools are registered', 'kit', ['kit']],
  ["it needs only Pawl's own tools", 'workflow', []],
])('an agent runs if %s', async (_, allowlist, registered) => {
  const settings = { externalTools: { kit: {} }, connectors: ['shop.js'] };
  expect(await admit(allowlist, settings, registered)).toMatchObject({ ok: true, warnings: [] });
});
