import { expect, test } from 'vitest';
import { folder } from '../cli/project.fixture.ts';

test('the help of every command is as in its snapshot', { timeout: 300_000 }, async () => {
  const { pawl } = await folder();

  async function helpFrom(command) {
    const { code, stdout } = await pawl(...command, '--help');
    expect(code).toBe(0);
    const pages = [`$ pawl ${[...command, '--help'].join(' ')}\n${stdout}`];
    const listed = /^Commands:\n((?: .*\n)+)/m.exec(stdout)?.[1] ?? '';
    for (const [, name] of listed.matchAll(/^ {2}([\w-]+)/gm))
      if (name !== 'help') pages.push(await helpFrom([...command, name]));
    return pages.join('\n');
  }

  await expect(await helpFrom([])).toMatchFileSnapshot('snapshots/help.txt');
});
