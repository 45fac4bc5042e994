import { calling, delegate, mail, pay } from '../world.fixture.ts';
import { GATED, refund } from './desk.fixture.ts';
import { BOARD, publishClaims } from './workflow.fixture.ts';

const lookup = (orderId) => ({ name: 'orders__lookup', args: { orderId } });
const usage = (inputTokens, outputTokens) => ({ inputTokens, outputTokens });
const RULES = 'You handle refund requests.\n\nLook the order up before you pay.';

/** Fills a world with a little of everything that the console shows. */
export async function showcase(world) {
  async function start(name, fields, script, prompt, context?) {
    await world.agent({ ...GATED, name, ...fields }, script, `${RULES}\nAsk policy when a rule is unclear.`);
    const run = await world.begin(name, { input: { prompt }, context });
    return { run, task: (await world.tasks(run))[0] };
  }
  await world.agent({ name: 'policy' }, [
    { text: 'Damaged goods are refunded in full within 14 days, with shipping.' },
  ]);
  await world.agent({ ...GATED, name: 'refund' }, [], RULES);

  const teapot = () =>
    start(
      'refund',
      { subAgents: ['policy'], approvalTimeoutSeconds: 4 * 3600 },
      [
        {
          text: 'I will check the order and our policy.',
          ...calling(lookup('A-1042'), delegate('policy', 'What applies to damaged goods?')),
          usage: usage(1240, 86),
        },
        {
          text: 'The teapot was delivered 3 days ago, so the damaged goods rule applies: 38 euros, and 4 for shipping.',
          ...calling(refund({ amount: 42 })),
          usage: usage(1518, 104),
        },
        { text: 'I am sorry about the teapot. Your refund is on its way.', usage: usage(1702, 31) },
      ],
      'The teapot from order A-1042 arrived cracked. Can I have my money back?',
      { customer: 'C-20931', channel: 'Email' },
    );
  const done = await teapot();
  const args = { ...done.task.call.args, amount: 4 };
  await world.as('ben').tasks.approve(done.task.id, { args, comment: 'Shipping only: a new one was sent.' });
  await world.end(done.run);

  const before = await teapot();
  const once = (name, fields, call) => start(name, fields, [calling(call)], 'Settle what is due this week.');
  const twice = await once(
    'payables',
    { approvalsRequired: 2, approvalTimeoutSeconds: 1800 },
    pay('Invoice 2291, Kiln & Co'),
  );
  await world.as('cleo').tasks.approve(twice.task.id, { comment: 'Matches the purchase order.' });
  const after = await once(
    'payroll',
    { approvalMode: 'after', approvalTimeoutSeconds: 3 * 86_400 },
    pay('Travel expenses, March'),
  );
  world.handlers.set('Reminder for invoice 2240', () => Promise.reject(new Error('socket hang up')));
  const unknown = await once('reminders', {}, mail('Reminder for invoice 2240'));
  const failed = await once('payouts', {}, pay('Bonus'));
  await world.pawl.tasks.reject(failed.task.id, { comment: 'Not agreed.' });
  await publishClaims(world);
  const run = await world.pawl.runs.start({
    type: 'workflow:run',
    input: { workflowRef: 'claims', board: BOARD },
  });
  const asking = { run, task: (await world.tasks(run))[0] };
  return { done, before, twice, after, unknown, failed, asking };
}
