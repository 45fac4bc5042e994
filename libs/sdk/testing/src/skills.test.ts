import { expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../../../config/src/folder.fixture.ts';
import { agent, DEFAULTS } from './agents.fixture.ts';
import { replayJournal, scriptedModel, startTestPawl } from './index.ts';

test("a run loads a file of a skill's folder, and replays under each spec that still lists the skill", async () => {
  const folder = await folderWith({
    'SKILL.md': '---\nname: style\ndescription: How we write.\n---\nSee letters.md.',
    'letters.md': 'Be kind.',
  });
  const pawl = await startTestPawl({
    definitions: [folder, agent('main', { skills: ['style'] })],
    defaults: DEFAULTS,
    model: scriptedModel([
      { calls: [{ tool: 'pawl:skill', args: { name: 'style', file: 'letters.md' } }] },
      { text: 'Done.' },
    ]),
  });
  onTestFinished(() => pawl.close());

  const run = await pawl.run({ agentRef: 'main', prompt: 'Go.' });
  const journal = await pawl.journal(run.id);
  const completed = journal.entries
    .flatMap(({ events }) => events)
    .find(({ type }) => type === 'tool.completed');
  expect(completed.data.result).toBe('Be kind.');

  const under = (skills) => replayJournal(journal, { spec: agent('main', { skills }), defaults: DEFAULTS });
  for (const skills of [['style'], ['style@1', 'new']])
    expect(await under(skills)).toMatchObject({ runId: run.id });
  await expect(under(['other'])).rejects.toMatchObject({ code: 'REPLAY_DIVERGED' });
});
