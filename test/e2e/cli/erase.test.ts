import { expect, test } from 'vitest';
import { marker, markersIn } from '../stored-bytes.fixture.ts';
import { project, spec } from './project.fixture.ts';

test('with nothing running, the commands erase a run, a conversation and a tenant from the data folder', async () => {
  const { dir, pawl } = await project({ a: spec('a') }, () => ({ text: 'Done.' }));
  const markers = ['run', 'conversation', 'tenant'].map(marker);
  const origins = [
    ['--id', 'r1'],
    ['--conversation', 'chat'],
    ['--context', '{"tenant":"acme"}'],
  ];
  for (const [n, origin] of origins.entries())
    await pawl('run', 'agents/a.md', '--prompt', markers[n], ...origin);
  expect(await markersIn(dir, markers)).toEqual(markers);

  expect(await pawl('runs', 'delete', 'nobody', 'r1')).toMatchObject({
    code: 1,
    stdout: 'Run r1: erased.\n',
    stderr: 'There is no run "nobody".\n',
  });
  expect(await pawl('conversations', 'delete', 'chat')).toMatchObject({
    code: 0,
    stdout: 'Conversation chat: erased.\n',
  });
  expect(await pawl('erase')).toMatchObject({ code: 2 });
  expect(await markersIn(dir, markers)).toEqual(markers.slice(2));
  expect(await pawl('erase', '--context', 'tenant=acme')).toMatchObject({
    code: 0,
    stdout: '1 run: erased.\n',
  });
  expect(await markersIn(dir, markers)).toEqual([]);
});
