import { expect, vi } from 'vitest';
import * as bpmn from '../../../libs/machines/bpmn/reader/src/model.fixture.ts';
import * as cmmn from '../../../libs/machines/cmmn/reader/src/cases.fixture.ts';
import { call, DAY, each, from, listen, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { calling, delegate, DONE, mail, pay, shop, type World } from '../world.fixture.ts';
import { EXTERNAL } from './external-worker.fixture.ts';

// The runs in a release's `waits` folder: one for each way in which a run can wait. A run's id is also the name of its
// definition and the tag of its call. Add to them freely, and change none.

/** `ana` starts every run, and the other two approve. */
export const settingsFor = (desk: { url: string }, state: { url: string }): object => ({
  mcp: { desk: { url: desk.url }, state: { url: state.url, resources: [] } },
  eventsBetweenSnapshots: 10,
  auth: {
    tokens: ['ana', 'bo', 'cy'].map((user) => ({
      secretRef: user.toUpperCase(),
      user,
      roles: ['admin'],
      groups: ['approvers', 'leads', 'desk'],
    })),
  },
});

/** The length of the timers that are armed when a store is recorded, and overdue when it is opened. */
export const TIMER_SECONDS = 15;
export const TICKET = 'desk://tickets/7';
const DECADE = 3650 * DAY;

const TOOLS = { allowedToolNamespaces: ['shop', 'pay', 'mail'] };
const DEFAULT_MODE = { ...TOOLS, approvalNamespaces: ['pay'] };
const GATED = { ...DEFAULT_MODE, approvalMode: 'before' };
const PLANNER = { ...GATED, allowedToolNamespaces: ['pay', 'workflow', 'subagent'] };
const CASE_MODE = { mode: 'case', approvalNamespaces: ['pay'], approvalMode: 'before' };

const turns = (...calls: object[]): object[] => [...calls.map((one) => calling(one)), DONE];
const paying = (tag: string): object => row(call(tag, { server: 'pay', tool: 'send', writes: 'out' }));

/** A model that makes one call for each prompt, tagged with that prompt. */
const eachPrompt =
  (tool: typeof pay) =>
  ({ messages }): object => {
    const last = messages.at(-1);
    return last.role === 'user' && last.text ? calling(tool(last.text)) : DONE;
  };

/** Spec fields and a model, by name. */
export const AGENTS = {
  before: [GATED, turns(pay('before'))],
  after: [{ ...GATED, approvalMode: 'after' }, turns(pay('after'))],
  default: [DEFAULT_MODE, turns(pay('default'))],
  'default-ahead': [DEFAULT_MODE, turns(pay('default-ahead'))],
  approved: [GATED, turns(pay('approved'))],
  half: [{ ...GATED, approvalsRequired: 2 }, turns(pay('half, as proposed'))],
  claimed: [GATED, turns(pay('claimed'))],
  escalated: [{ ...GATED, escalateAfterSeconds: 0.1, escalateTo: ['leads'] }, turns(pay('escalated'))],
  escalating: [
    { ...GATED, escalateAfterSeconds: TIMER_SECONDS, escalateTo: ['leads'] },
    turns(pay('escalating')),
  ],
  deadline: [{ ...GATED, deadlineSeconds: TIMER_SECONDS }, turns(pay('deadline'))],
  superseded: [GATED, turns(pay('superseded'))],
  large: [GATED, turns(shop('large'), pay('after large'))],
  incident: [TOOLS, turns(shop('incident'))],
  'gated-retry': [GATED, turns(pay('gated-retry'))],
  overloaded: [TOOLS, turns(shop('overloaded'))],
  doubted: [TOOLS, turns(mail('doubted'))],
  'in-flight': [TOOLS, turns(shop('in-flight'))],
  'gated-in-flight': [GATED, turns(pay('gated-in-flight'))],
  'mail-in-flight': [TOOLS, turns(mail('mail-in-flight'))],
  unread: [TOOLS, turns(shop('unread'))],
  payer: [TOOLS, turns(pay('parent'))],
  parent: [{ ...GATED, subAgents: ['payer'] }, turns(delegate('payer'))],
  planner: [PLANNER, turns({ name: 'workflow__run', args: { workflow: paying('planner') } })],
  spawner: [
    PLANNER,
    turns(
      { name: 'subagent__spawn', args: { workflow: paying('spawner') } },
      { name: 'subagent__await', args: { handle: 't1c1' } },
    ),
  ],
  busy: [GATED, eachPrompt(pay)],
  idle: [TOOLS, eachPrompt(shop)],
  'case-gate': [CASE_MODE, turns({ name: 'case__payout', args: {} })],
  'case-agent': [CASE_MODE, turns({ name: 'case__review', args: {} })],
};

const processOf = (id: string, ...elements: string[]) => ({
  file: `${id}.bpmn`,
  source: bpmn.model(id, ...elements, bpmn.service('act', 'shop:do', { tag: id }), bpmn.flow('wait act')),
});
const catching = (definition: string): string =>
  bpmn.tag('intermediateCatchEvent', { id: 'wait' }, definition);

const caseOf = (id: string, ...items: object[]) => ({
  file: `${id}.cmmn`,
  source: cmmn.caseFile(items, { id, autoComplete: true }),
});
const acting = (tag: string, options: object): object =>
  cmmn.call('act', 'shop:do', { tag }, { required: true, ...options });
const agentTask = (agentRef: string): object => cmmn.call('agent', 'agent:run', { agentRef, prompt: 'Go.' });

export const PROCESSES = [
  processOf('process-message', bpmn.tag('receiveTask', { id: 'wait', messageRef: 'message.paid' })),
  processOf('process-signal', catching(bpmn.on('signal', 'recall'))),
  processOf('process-timer', catching(bpmn.timer(`PT${TIMER_SECONDS}S`))),
  processOf('process-user', bpmn.user('wait', 'desk'), bpmn.boundary('late', 'wait', bpmn.timer('P3650D'))),
  processOf('process-caller', bpmn.tag('callActivity', { id: 'wait', calledElement: 'process-user' })),
];

export const CASES = [
  caseOf('case-human', cmmn.item('humanTask', 'wait'), acting('case-human', { entry: 'wait.complete' })),
  caseOf('case-event', cmmn.event('wait'), acting('case-event', { entry: 'wait.occur' })),
  caseOf('case-manual', acting('case-manual', { manual: true })),
  caseOf(
    'case-timer',
    cmmn.timer('wait', `PT${TIMER_SECONDS}S`),
    acting('case-timer', { entry: 'wait.occur' }),
  ),
  caseOf(
    'case-gate',
    agentTask('case-gate'),
    cmmn.call('payout', 'pay:send', { tag: 'case-gate' }, { manual: true }),
  ),
  caseOf(
    'case-agent',
    agentTask('case-agent'),
    cmmn.item('humanTask', 'review', { manual: true }),
    acting('case-agent', { entry: 'review.complete' }),
  ),
];

const ASK = { kind: 'human', timeout_ms: DECADE, writes: 'out' };
const hear = (uri: string, more = {}): object => listen(uri, { timeout_ms: DECADE, ...more });
const act = (tag: string): object => call(tag, { writes: 'did' });

export const GRAPHS = {
  'graph-signal': row(hear('app://go'), act('graph-signal')),
  'graph-reply': row({ ...ASK, reply_uri: 'app://reply' }, act('graph-reply')),
  'graph-resource': row(hear(TICKET), act('graph-resource')),
  'graph-timeout': row(
    hear('app://never', { timeout_ms: TIMER_SECONDS * 1000, edges: { timeout: 'n1' } }),
    act('graph-timeout'),
  ),
  'graph-backoff': row(
    call('graph-backoff', { writes: 'did', retry: { max: 1, backoff_ms: TIMER_SECONDS * 1000 } }),
  ),
  'graph-join': row(
    { kind: 'subgraph', async: true, graph: row(ASK), writes: 'handle' },
    { kind: 'join', handles: from('handle'), timeout_ms: DECADE, writes: 'out' },
    act('graph-join'),
  ),
  'graph-doubted': row(call('graph-doubted', { server: 'mail', tool: 'post', writes: 'did' })),
  /** A signal is queued for the `wait`, which the graph comes back to once its question is answered. */
  'graph-backlog': row(
    hear('app://backlog'),
    {
      kind: 'branch',
      cases: [{ when: { op: 'eq', key: 'heard', value: 'last' }, goto: 'n3' }],
      default: 'n2',
    },
    { ...ASK, edges: { replied: 'n0' } },
    act('graph-backlog'),
  ),
  'graph-snapshot': row(each([1, 2, 3, 4], row(act('early'))), ASK, act('graph-snapshot')),
  'external-settled': row(call('external-settled', { server: EXTERNAL, writes: 'did' })),
  'external-queued': row(call('external-queued', { server: EXTERNAL, writes: 'did' })),
  'graph-checkpoint': { checkpoint: { server: 'state', key: '{run_id}' }, ...row(act('early'), ASK) },
};

/** Sends each message, signal, command and update that a recorded run waits for. */
export async function wakeRuns({ pawl }: World, desk): Promise<void> {
  await pawl.message({ name: 'paid', correlationKey: 'k-1' });
  await pawl.signal({ uri: 'signal:recall' });
  await pawl.signal({ uri: 'app://go', value: 'go' });
  await pawl.signal({ uri: 'app://reply', value: { said: 'Yes.' } });
  await pawl.cases.command('case-event', { action: 'raise', item: 'wait' });
  await pawl.cases.command('case-manual', { action: 'start', item: 'act' });
  await desk.update(TICKET, { state: 'closed' });
}

/** Says yes to every task, as `cy`, until no run is left that has not ended. Gives the tasks. */
export async function answerTasks(world: World): Promise<object[]> {
  const { tasks, runs } = world.as('cy');
  const answered = new Map();
  const isAnswerable = ({ id, runId, groups }): boolean =>
    !answered.has(id) && runId !== 'deadline' && (runId !== 'escalating' || groups.includes('leads'));

  await vi.waitFor(
    async () => {
      for (const task of (await tasks.list({ limit: 200 })).items.filter(isAnswerable)) {
        const { id, kind, revision, runId } = task;
        if (runId === 'graph-reply') continue;
        if (runId === 'claimed') await world.pawl.tasks.reassign(id, { groups: ['leads'] });
        await (kind === 'input'
          ? tasks.reply(id, { value: { said: 'Yes.' } })
          : tasks.approve(id, { revision }));
        answered.set(id, task);
      }
      const { items } = await runs.list({ limit: 200 });
      const live = items.filter(({ status }) => status === 'running' || status === 'waiting');
      expect(live.map(({ id }) => id)).toEqual([]);
    },
    { interval: 200, timeout: 100_000 },
  );
  return [...answered.values()];
}
