import { scriptedModel, startTestPawl } from '@pawl/testing';
import { expect, onTestFinished, test } from 'vitest';

const source = `---
name: librarian
provider: anthropic
model: claude-sonnet-5
allowedToolNamespaces: [fines]
approvalNamespaces: [fines]
approvalTimeoutSeconds: 3600
maxIterations: 4
---
You waive late fees for members who have a good reason.`;

async function askForWaiver() {
  const waived: unknown[] = [];
  const pawl = await startTestPawl({
    definitions: [{ file: 'SKILL.md', source }], // or a path: 'agents/librarian'
    connectors: [
      {
        namespace: 'fines',
        operations: {
          waive: {
            description: "Waives the member's late fees.",
            run: (_args, { context }) => waived.push(context.member),
          },
        },
      },
    ],
    model: scriptedModel([{ calls: [{ tool: 'fines:waive' }] }, { text: 'You owe nothing.' }]),
  });
  onTestFinished(() => pawl.close());

  const run = await pawl.run({ agentRef: 'librarian', prompt: 'I was ill.', context: { member: 'm-7' } });
  return { pawl, run, waived };
}

test('a fee is waived only after someone approves', async () => {
  const { pawl, run, waived } = await askForWaiver();
  expect(run.status).toBe('waiting');
  expect(waived).toEqual([]);

  const [task] = await pawl.tasks(run.id);
  const { output } = await pawl.approve(task.id);
  expect(output).toEqual({ text: 'You owe nothing.' });
  expect(waived).toEqual(['m-7']);
});

test('the fee stands when nobody decides within an hour', async () => {
  const { pawl, run, waived } = await askForWaiver();

  await pawl.clock.advance({ hours: 1 });
  expect((await pawl.get(run.id)).error?.code).toBe('AGENT_APPROVAL_TIMEOUT');
  expect(waived).toEqual([]);
});
