import type { QueueName } from '@pawl/broker';
import type { NatsSurvey } from '@pawl/host';
import type { Check, Finding } from '../check.ts';

type Queue = NatsSurvey['queues'][number];

/** Without these nothing moves. A pool of workers may be scaled to zero. */
const VITAL: readonly QueueName[] = ['reducer.inputs', 'inbox.commands'];

/** Looks at the queues that the current specs and the registered tools lead to, and at any that holds jobs. */
export const workers: Check = async (patient) => {
  const queues = (await patient.nats())?.queues;
  const store = queues && (await patient.store());
  if (!store) return [];
  const needed = new Set<QueueName>([
    ...VITAL,
    ...patient
      .specsOf(store.definitions)
      .flatMap(({ spec }) => (spec ? [`model.${spec.provider}` as const] : [])),
    ...store.tools.map(({ name }) => `tool.${name.slice(0, name.indexOf(':'))}` as const),
    ...queues.filter(({ waiting, onLoan }) => waiting + onLoan > 0).map(({ name }) => name),
  ]);
  const all = [...needed].map(
    (name) => queues.find((queue) => queue.name === name) ?? { name, pulled: false, waiting: 0, onLoan: 0 },
  );

  const pulled = all.filter((queue) => queue.pulled).map(({ name }) => name);
  const problems = all.filter((queue) => !queue.pulled).map(unpulled);
  if (pulled.length === 0) return problems;
  return [{ status: 'ok', message: `Someone is pulling from ${pulled.join(', ')}.` }, ...problems];
};

function unpulled({ name, waiting, onLoan }: Queue): Finding {
  const serve = `"pawl serve ${name.slice(0, name.indexOf('.'))}"`;
  const message = `Nobody is pulling from ${name}.${waiting > 0 ? ` Jobs waiting: ${waiting}.` : ''}`;
  if (VITAL.includes(name)) return { status: 'fail', message, fix: `Start ${serve}.` };
  if (onLoan === 0) return { status: 'warn', message, fix: `Start ${serve}, unless it is scaled to zero.` };
  return {
    status: 'warn',
    message: `${message} Jobs taken: ${onLoan}, so its workers have no free slot, or have died.`,
    fix: `Start another ${serve}.`,
  };
}
