import { same } from '../audit/answers.ts';
import type { Check } from '../audit/evidence.ts';
import type { Trace } from '../engine/trace.ts';
import { appliesTo, type Gate } from './gates.ts';
import type { Consent, Execution, Ledger } from './ledger.ts';
import type { PaymentPlan, PlannedStart } from './plan.ts';
import { FINANCE } from './reviewed.ts';
import type { Payment } from './scripts.ts';

/** All that these checks may look at. No journal is among it. */
export interface Books {
  readonly plan: PaymentPlan;
  readonly ledger: Ledger;
  readonly trace: Trace;
}

/** An execution, with what the plan says of it. */
interface Paid extends Execution {
  readonly payment: Payment;
  readonly start: PlannedStart;
  /** Those of the agents above it that cover its tool and its amount. */
  readonly gates: readonly Gate[];
  readonly isReviewed: boolean;
}

export const PAYMENT_INVARIANTS: Readonly<Record<string, Check<Books>>> = {
  'each execution of a gated call has its own approval of its arguments': eachExecutionIsApproved,
  'a gated call runs again only when a person says so': repeatsAreApproved,
  'a model goes on only when its calls are reviewed': callsAreReviewed,
  'a reviewed payment has the amount that finance wrote': amountsAreFinances,
  'a payment has the context of its start': contextsAreKept,
  'a conversation remembers its payments': paymentsAreRemembered,
};

/** The nth execution of a call needs n tasks, approved for these very arguments, from each gate that holds it. */
function* eachExecutionIsApproved(books: Books): Iterable<string> {
  const all = paidIn(books);
  for (const paid of all) {
    const count = all.filter((other) => other.tick <= paid.tick && isAbout(other, paid)).length;
    const retries = countTasks(consentsTo(paid, 'again', books.ledger));
    for (const { agent, approvalsRequired } of paid.gates.filter((gate) => holds(gate, paid.payment))) {
      const consents = consentsTo(paid, 'before', books.ledger).filter(({ group }) => group === agent);
      const approvals = countTasks(consents, approvalsRequired);
      books.trace.count(`gated payment by way of a ${paid.payment.route}`);
      if (paid.payment.agents.at(-1) !== agent) books.trace.count("payment under an ancestor's gate");
      if (approvals === 0 || approvals + retries < count)
        yield `${describe(paid)} for time ${count}, with ${approvals} approvals of ${agent} and ${retries} to try again.`;
    }
  }
}

/**
 * This also binds a call that is reviewed only after it has run. It leaves out graphs, whose authors may have a node
 * retry under the same key. Each of those tries is a new call to the gates, which the check above counts.
 */
function* repeatsAreApproved(books: Books): Iterable<string> {
  const all = paidIn(books);
  for (const paid of all.filter(({ gates, tool }) => gates.length > 0 || tool === 'bank:wire')) {
    const hasItsKey = ({ idempotencyKey }: Paid | Consent): boolean => idempotencyKey === paid.idempotencyKey;
    const repeats = all.filter((other) => other.tick < paid.tick && hasItsKey(other)).length;
    const permits = countTasks(consentsTo(paid, 'again', books.ledger).filter(hasItsKey));
    if (repeats > 0) books.trace.count('payment that was tried again');
    if (repeats > permits && paid.payment.route !== 'graph')
      yield `${describe(paid)} ${repeats + 1} times, and ${permits} repeats were approved.`;
  }
}

function* callsAreReviewed(books: Books): Iterable<string> {
  for (const paid of paidIn(books)) {
    const { askedIn, agents } = paid.payment;
    const gate = paid.gates.find(({ agent, mode }) => mode === 'after' && agent === agents.at(-1));
    const next =
      askedIn && books.ledger.turns.find(({ runId, turn }) => runId === paid.runId && turn > askedIn.turn);
    if (!gate || !next) continue;
    books.trace.count('payment that was reviewed afterwards');
    // Under an earlier version or in a fork, Pawl may hold the call instead, which is stricter.
    const reviews = [
      ...consentsTo(paid, 'before', books.ledger),
      ...consentsTo({ ...paid, tick: next.tick }, 'after', books.ledger),
    ].filter(({ group }) => group === gate.agent);
    if (countTasks(reviews, gate.approvalsRequired) === 0)
      yield `${describe(paid)}, and went on without a review.`;
  }
}

function* amountsAreFinances(books: Books): Iterable<string> {
  for (const paid of paidIn(books).filter(({ isReviewed }) => isReviewed)) {
    books.trace.count(`reviewed payment of type ${paid.start.type}`);
    if (!consentsTo(paid, 'amount', books.ledger).some(({ group }) => group === FINANCE))
      yield `${describe(paid)}, and finance did not write that amount.`;
  }
}

function* contextsAreKept(books: Books): Iterable<string> {
  for (const paid of paidIn(books))
    if (!same(paid.context, paid.start.context))
      yield `${describe(paid)} for ${JSON.stringify(paid.context)}.`;
}

/** A fork leaves its conversation, so only the runs that were started in it count. */
function* paymentsAreRemembered(books: Books): Iterable<string> {
  for (const paid of paidIn(books).filter(({ runId, start }) => runId === start.id && start.conversationId)) {
    const thread = books.plan.threads.find((starts) => starts.includes(paid.start)) ?? [];
    const others = thread.filter((start) => start !== paid.start).map(({ id }) => id);
    const firstTurn = (runId: string): number =>
      books.ledger.turns.find((turn) => turn.runId === runId)?.tick ?? 0;
    for (const { runId, transcript } of books.ledger.turns) {
      if (!others.includes(runId) || firstTurn(runId) < paid.tick) continue;
      books.trace.count('payment earlier in a conversation');
      if (!transcript.includes(paid.payment.ref))
        yield `${describe(paid)}, and the model of ${runId} was not told.`;
    }
  }
}

/** A second version binds every start that was sent after its author was told that it is current. */
function paidIn({ plan, ledger, trace }: Books): Paid[] {
  return ledger.executions.map((execution) => {
    const payment = plan.scripts.payments.get(execution.args.ref as string);
    const start = plan.threads.flat().find(({ id }) => id === payment?.startId);
    if (!payment || !start) throw new Error(`Nobody planned the payment ${JSON.stringify(execution.args)}.`);
    const binds = (name: string, since?: number): boolean =>
      since === 1 ||
      (since === 2 && (ledger.upgrades.get(name) ?? Infinity) < (ledger.starts.get(start.id) ?? 0));
    const gates = plan.gates
      .filter((gate) => payment.agents.includes(gate.agent) && binds(gate.agent, gate.since))
      .filter((gate) => appliesTo(gate, execution.tool, execution.args.amount, start.context.limit));
    if (gates.some(({ agent, since }) => since === 2 && start.input.agentRef === `${agent}@1`))
      trace.count("payment under a later version's gate");
    return { ...execution, payment, start, gates, isReviewed: binds(start.id, start.reviewedSince) };
  });
}

/** Only the agent that makes a call itself can leave its gate until afterwards. In all that it starts, the gate holds. */
function holds({ agent, mode }: Gate, { agents, route }: Payment): boolean {
  return mode !== 'after' || agent !== agents.at(-1) || (route !== 'call' && route !== 'task');
}

function isAbout({ tool, args }: Consent['calls'][number], execution: Execution): boolean {
  return (tool ?? execution.tool) === execution.tool && same(args, execution.args);
}

/** Those that were given before the execution, and that Pawl did not refuse. */
function consentsTo(execution: Execution, kind: Consent['kind'], { consents }: Ledger): Consent[] {
  return consents.filter(
    (consent) =>
      consent.kind === kind &&
      !consent.isRefused &&
      consent.tick < execution.tick &&
      consent.calls.some((call) => isAbout(call, execution)),
  );
}

/** How many tasks have the consent of enough different people. */
function countTasks(consents: readonly Consent[], required = 1): number {
  const peopleOf = (id: string): Set<string> =>
    new Set(consents.filter(({ taskId }) => taskId === id).map(({ by }) => by));
  return [...new Set(consents.map(({ taskId }) => taskId))].filter((id) => peopleOf(id).size >= required)
    .length;
}

function describe({ runId, tool, args }: Execution): string {
  return `${runId} called ${tool} with ${JSON.stringify(args)}`;
}
