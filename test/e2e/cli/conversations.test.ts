import { expect, test } from 'vitest';
import { project, spec } from './project.fixture.ts';

test('with nothing running, a conversation is shown in pages, as text or as JSON', async () => {
  const { pawl } = await project({ a: spec('a') }, () => ({ text: 'Done.' }));
  await pawl('run', 'agents/a.md', '--prompt', 'Hello.', '--conversation', 'a/b');

  const { stdout, stderr } = await pawl('conversations', 'show', 'a/b', '--from', 'end', '--limit', '1');
  expect(stdout).toMatch(/^Conversation {2}a\/b\n.*a@1\n\n.* assistant .*\n {2}\| Done\.\n$/);
  const [cursor] = /--cursor=\S+/.exec(stderr);
  expect(JSON.parse((await pawl('conversations', 'show', 'a/b', cursor, '--json')).stdout)).toMatchObject({
    id: 'a/b',
    items: [{ role: 'user', text: 'Hello.' }],
    next: null,
  });
});
