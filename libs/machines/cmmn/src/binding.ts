import { childFor } from '@pawl/calls';
import { covers, distinctGates, grantOf, type EffectEvent, type Gate } from '@pawl/kernel';
import { isCapped, shareOf, spentByChildren, type Budget } from '@pawl/model-elements';
import { accountOfItem, balanceOf } from './accounts.ts';
import { toolNameOf, type Item } from './model.ts';
import { lineageOf, liveInstances, type Instance } from './state.ts';
import type { CaseDecisionBuilder } from './decision-builder.ts';

/** Puts a task's call under the gates and the budget of each agent that started the task, or a stage around it. */
export function bindToAgents(
  builder: CaseDecisionBuilder,
  instance: Instance,
  event: EffectEvent,
): EffectEvent {
  if (event.type !== 'tool.requested' && event.type !== 'child.started') return event;
  if (event.type === 'tool.requested' && wasClearedOnFirstRelease(builder, instance)) return event;
  const gates = gatesOver(
    builder,
    instance,
    event.type === 'tool.requested' ? event.data.tool : event.data.type,
  );
  // The agent's gates saw a task's call as it is made, but of a process or a case they saw only the item.
  const gatedBy = builder.item(instance).kind === 'task' ? instance.summons?.gatedBy : undefined;
  const bounds = { gates: gates.length > 0 ? gates : undefined, gatedBy };
  if (event.type === 'tool.requested') return { ...event, data: { ...event.data, ...bounds } };
  const grant = { ...event.data.grant, ...budgetOf(builder, instance) };
  return { ...event, data: { ...event.data, ...bounds, grant } };
}

/** An agent on 0.1.0 put a task to its gates before it asked for it, and its request did not say who had approved. */
function wasClearedOnFirstRelease({ state }: CaseDecisionBuilder, { summons }: Instance): boolean {
  return !state.safeguards && summons?.request !== undefined && summons.gatedBy === undefined;
}

/** A gate that names an item holds that item's calls, unless the agent has just put that very item to its gates. */
function gatesOver(builder: CaseDecisionBuilder, instance: Instance, call: string): Gate[] {
  const lineage = lineageOf(builder.state, instance);
  return distinctGates(
    ...lineage.map(({ summons }, depth) => {
      const unasked = lineage
        .slice(0, summons?.request ? depth : depth + 1)
        .map(({ item }) => toolNameOf(item));
      return distinctGates(summons?.grant?.gates, summons?.gates).map((gate) =>
        unasked.some((name) => covers(gate.tools, name)) ? { ...gate, tools: [...gate.tools, call] } : gate,
      );
    }),
  );
}

/** The nearest budget around the task is split evenly between it and the tasks there that have yet to start a child. */
function budgetOf(builder: CaseDecisionBuilder, instance: Instance): Budget {
  const { state } = builder;
  const funded = lineageOf(state, instance).find(({ summons }) => isCapped(summons?.grant));
  const budget = funded ? funded.summons?.grant : grantOf(builder.now.run.start);
  if (!budget || !isCapped(budget) || !state.safeguards) return {};
  const rivals = liveInstances(state).filter(
    (each) =>
      each.state === 'available' &&
      mayStartChild(builder.item(each)) &&
      (!funded || lineageOf(state, each).some(({ id }) => id === funded.id)),
  );
  const spent = funded ? balanceOf(state, accountOfItem(funded)) : spentByChildren(builder);
  return shareOf(budget, spent, rivals.length + 1);
}

function mayStartChild(item: Item): boolean {
  if (item.kind === 'task') return childFor(item.type ?? '', {}) !== undefined;
  return item.kind === 'stage' || 'ref' in item;
}
