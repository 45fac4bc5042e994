import { scriptedModel, startTestPawl } from '@pawl/testing';
import { expect, onTestFinished, test } from 'vitest';

const source = `---
name: desk
provider: anthropic
model: claude-sonnet-5
askUser: true
onReject: continue
allowedToolNamespaces: [loans]
approvalNamespaces: [loans]
maxIterations: 4
---
You renew loans.`;

test('a member is asked, adds something, and hears why the renewal was refused', async () => {
  const model = scriptedModel([
    { calls: [{ tool: 'pawl:ask', args: { question: 'Which book?', options: ['Emma', 'Ulysses'] } }] },
    { calls: [{ tool: 'loans:renew', args: { title: 'Emma' } }] },
    { text: 'Emma is reserved, so please bring it back.' },
  ]);
  const pawl = await startTestPawl({
    definitions: [{ file: 'SKILL.md', source }],
    connectors: [{ namespace: 'loans', operations: { renew: { description: 'Renews.', run: () => 'ok' } } }],
    model,
  });
  onTestFinished(() => pawl.close());
  const chat = { agentRef: 'desk', conversationId: 'c-1' };

  const run = await pawl.run({ ...chat, prompt: 'Renew my book.' });
  const [question] = await pawl.tasks(run.id);
  expect(question.payload).toMatchObject({ title: 'Which book?' });
  await pawl.reply(question.id, { value: 'Emma' }); // or pawl.run({ ...chat, prompt: 'Emma' })

  const joined = await pawl.run({ ...chat, prompt: 'For a month, please.', whenBusy: 'join' });
  expect(joined.id).toBe(run.id);

  const [approval] = await pawl.tasks(run.id);
  const { output } = await pawl.reject(approval.id, { comment: 'It is reserved.' });
  expect(output?.text).toBe('Emma is reserved, so please bring it back.');
  expect(model.requests[2].messages.slice(-2)).toMatchObject([
    { role: 'tool', isError: true, text: expect.stringContaining('It is reserved.') },
    { role: 'user', text: 'For a month, please.' },
  ]);
});
