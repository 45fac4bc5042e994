import { checkDefinition } from '@pawl/definitions';
import { openTasks, type Entry } from '@pawl/kernel';
import { sqliteCore } from './stores.ts';

/** Both appear nowhere else in the journal, so that a copy can replace them. */
export const PARKED = { id: 'parked-run', group: 'parked-group' };

const SPEC = `---
name: clerk
provider: anthropic
model: none
maxIterations: 4
allowedToolNamespaces: [shop]
approvalNamespaces: [shop]
approvalMode: before
approvers: [${PARKED.group}]
---
Handle refunds.
`;

/** Takes one run as far as its approval, and gives its journal. */
export async function parkedJournal(): Promise<Entry[]> {
  const core = sqliteCore(':memory:');
  const { definitions, registry, admissions, runs } = core;
  const definition = await checkDefinition({ file: 'SKILL.md', source: SPEC }, {});
  await definitions.publish(definition);
  await registry.register('shop', [
    { name: 'shop:refund', description: 'Refunds.', schema: { type: 'object' } },
  ]);

  const { id } = PARKED;
  const start = { id, type: 'agent:run', input: { agentRef: 'clerk', prompt: 'Refund order 7.' } } as const;
  const started = await runs.apply(id, { type: 'start', start, admission: await admissions.admit(start) });
  const effectId = started.state?.pending.find(({ kind }) => kind === 'model')?.id ?? '';
  const value = {
    text: '',
    calls: [{ name: 'shop__refund', args: { order: 7 } }],
    raw: null,
    finishReason: 'stop',
  };
  const { state } = await runs.apply(id, {
    type: 'settle',
    effectId,
    attempt: 1,
    outcome: { ok: true, value },
  });
  if (!state || openTasks(state).length !== 1) throw new Error('The sample run did not reach its approval.');

  const entries = await runs.entries(id);
  await core.close();
  return entries;
}
