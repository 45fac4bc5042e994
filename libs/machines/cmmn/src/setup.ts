import type { Capability } from '@pawl/kernel';
import { toolsFor } from '@pawl/model-elements';
import type { CaseModel, CaseSetup } from './model.ts';
import { safeguardsOf } from './safeguards.ts';

export function setUpCase(
  model: CaseModel,
  capabilities: readonly Capability[],
): { setup: Required<CaseSetup>; warnings: string[] } {
  const calls = Object.values(model.items).flatMap((item) =>
    item.kind === 'task' && item.type !== undefined ? { ...item, type: item.type } : [],
  );
  const { tools, warnings } = toolsFor(calls, capabilities);
  return { setup: { model, tools, safeguards: safeguardsOf(model) }, warnings };
}
