import { sameJson, viewRun, type Run, type RunView } from '@pawl/kernel';
import type { Order } from '../workload/order.ts';
import type { Evidence } from './evidence.ts';

const CONFLICT = 'RUN_ID_CONFLICT';

export function same(a: unknown, b: unknown): boolean {
  return sameJson(a as Parameters<typeof sameJson>[0], b as Parameters<typeof sameJson>[1]);
}

/** A run is shown with its tenant, which is the only search key here. */
export function withTenant<Shown>(shown: Shown, { context: { tenant } }: Run): Shown {
  return { ...shown, context: tenant === undefined ? undefined : { tenant } };
}

/** Of two different starts under one id, one gets the run and the other a refusal. */
export function* callersAreAnswered({ witness, chronicle, trace }: Evidence): Iterable<string> {
  const hasWon = (id: string, { input }: Order): boolean =>
    same(chronicle.histories.get(id)?.run.start.input, input);
  const isFinal = (view: RunView): boolean => {
    const history = chronicle.histories.get(view.id);
    return history?.ending !== undefined && same(view, withTenant(viewRun(history.run), history.run));
  };

  for (const { id, order, door } of witness.starts) {
    if (!chronicle.histories.has(id)) {
      yield `The start of ${id} was accepted, and there is no such run.`;
      continue;
    }
    const won = hasWon(id, order);
    const heard =
      door === 'nats'
        ? witness.answers.some(
            ({ run, refusal }) => run.id === id && (won ? !refusal : run.error?.code === CONFLICT),
          )
        : witness.responses.some(
            (each) => each.order === order && (won ? each.run !== undefined : each.code === CONFLICT),
          );
    if (!heard) yield `A caller of ${id} never got its ${won ? 'result' : 'refusal'} over ${door}.`;
    if (!won) trace.count('conflicting start');
  }

  for (const { run, refusal } of witness.answers) {
    if (!refusal && !isFinal(run))
      yield `A result was published for ${run.id} that is not the one in its journal.`;
  }
  for (const { id, order, run, code } of witness.responses) {
    const won = hasWon(id, order);
    if (won ? !run || !isFinal(run) : code !== CONFLICT)
      yield `A caller of ${id} got ${code ?? 'the wrong run'}.`;
  }
}
