/** A stream that breaks is charged and then retried, and no machine hears of it. These rules bound what that costs. */
import {
  grantOf,
  isAgentRun,
  least,
  roundCost,
  totalTokens,
  type Fault,
  type ModelCall,
  type Outcome,
  type Run,
} from '@pawl/kernel';

/** From this attempt on, a fault that cost tokens counts as an unusable response, of which the kernel takes three. */
const FIRST_BOUNDED_ATTEMPT = 8;

/** The fault that ends an agent whose failed attempts have used up a budget. */
export function findSpentBudget({ start, usage }: Run, call: ModelCall): Fault | undefined {
  if (!isAgentRun(start.type)) return undefined;
  const grant = grantOf(start);
  const tokenBudget = least(call.maxTotalTokens, grant?.maxTokens);
  if (tokenBudget !== undefined && totalTokens(usage) >= tokenBudget)
    return spent('AGENT_TOKEN_BUDGET', `used ${totalTokens(usage)} tokens of its budget of ${tokenBudget}`);
  const costBudget = least(call.maxCost, grant?.maxCost);
  const { cost = 0 } = usage;
  if (costBudget !== undefined && cost >= roundCost(costBudget))
    return spent('AGENT_COST_BUDGET', `cost ${cost} of its budget of ${costBudget}`);
  return undefined;
}

export function boundPaidRetries<T>(outcome: Outcome<T>, attempt: number): Outcome<T> {
  const wasPaid = !outcome.ok && outcome.retry !== undefined && outcome.usage !== undefined;
  return wasPaid && attempt >= FIRST_BOUNDED_ATTEMPT ? { ...outcome, retry: 'bounded' } : outcome;
}

function spent(code: string, what: string): Fault {
  return {
    ok: false,
    error: { code, message: `A turn failed and is not tried again, because the run has ${what}.` },
  };
}
