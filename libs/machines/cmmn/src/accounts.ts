import { addUsage, NO_USAGE, own, type Grant, type Usage } from '@pawl/kernel';
import { isCapped, reservedFor } from '@pawl/model-elements';
import { effectOf, lineageOf, type Accounts, type Case, type Instance } from './state.ts';

// The children that an agent starts through its case are the case's, and their usage goes to the case. To hold the
// agent to its caps, it is also counted in one account for the agent and one for the item that the agent started.

export function accountOfItem({ id }: Instance): string {
  return `item ${id}`;
}

/** What an account's children have used, and what those that are running may still use. */
export function balanceOf({ accounts }: Case, account: string): Usage {
  const running = Object.values(accounts?.running ?? {}).filter(({ payers }) => payers.includes(account));
  return running
    .map(({ reserved }) => reserved)
    .reduce(addUsage, own(accounts?.used ?? {}, account) ?? NO_USAGE);
}

/** A child has started. */
export function reserve(state: Case, effect: string, grant: Grant): Case {
  const instance = isCapped(grant) ? state.instances.find((each) => effectOf(each) === effect) : undefined;
  const payers = instance ? [...new Set(payersOf(state, instance))] : [];
  if (payers.length === 0) return state;
  const { used = {}, running } = state.accounts ?? {};
  return {
    ...state,
    accounts: { used, running: { ...running, [effect]: { payers, reserved: reservedFor(grant) } } },
  };
}

/** An effect has ended. The accounts of agents and instances that are gone are dropped. */
export function charge(state: Case, effect: string, usage: Usage | undefined): Case {
  if (!state.accounts) return state;
  const { [effect]: ended, ...running } = state.accounts.running;
  const used: Record<string, Usage> = { ...state.accounts.used };
  for (const payer of ended?.payers ?? []) used[payer] = addUsage(used[payer] ?? NO_USAGE, usage);
  const live = new Set([...state.open, ...state.instances.map(accountOfItem)]);
  const accounts: Accounts = {
    running,
    used: Object.fromEntries(Object.entries(used).filter(([key]) => live.has(key))),
  };
  return { ...state, accounts };
}

/** An agent's account has the id of its effect. One that another agent started spends that one's budget too. */
function payersOf(state: Case, instance: Instance): string[] {
  return lineageOf(state, instance).flatMap((each) => {
    if (!each.summons?.grant) return [];
    const agent = state.instances.find((other) => effectOf(other) === each.summons?.request?.child);
    return [
      accountOfItem(each),
      ...(agent ? [effectOf(agent), ...payersOf(state, { ...agent, stage: undefined })] : []),
    ];
  });
}
