import { join } from 'node:path';
import { casesOf, processOf } from '@pawl/random-definitions';
import { call, DAY, each, listen, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { calling, delegate, DONE, mail, pay, shop } from '../world.fixture.ts';

/** A folder for each release, with what it stored. Nothing in one is ever changed or removed. */
export const RELEASES = join(import.meta.dirname, 'releases');

const TOOLS = { allowedToolNamespaces: ['shop', 'pay', 'mail'] };
const GATED = { ...TOOLS, approvalNamespaces: ['pay'], approvalMode: 'before' };
const once = (...calls) => [{ reasoning: 'Hm.', calls }, DONE];

/** The agents of the recorded runs, as spec fields and a model. Add to them freely, and change none. */
export const CAST = {
  plain: [TOOLS, once(shop('plain'))],
  large: [GATED, once(shop('large'), pay('after large'))],
  before: [GATED, once(shop('ungated'), pay('before'))],
  after: [{ ...GATED, approvalMode: 'after', provider: 'gemini' }, once(pay('after'))],
  responses: [{ ...GATED, provider: 'openai', api: 'responses' }, once(pay('responses'))],
  chat: [{ ...GATED, provider: 'openai' }, once(pay('chat'))],
  overdue: [{ ...GATED, approvalTimeoutSeconds: 1 }, once(pay('overdue'))],
  parent: [{ subAgents: ['before'], maxTotalTokens: 1000 }, [calling(delegate('before')), DONE]],
  doubted: [TOOLS, once(mail('doubted'))],
  deferred: [TOOLS, once(shop('deferred'))],
  queued: [TOOLS, once(shop('queued'))],
  talker: [{}, [{ reasoning: 'Hm.', ...DONE }]],
};

const ASK = row({ kind: 'human', timeout_ms: 3650 * DAY, writes: 'out' });

const ASKS = { kind: 'together', name: 'both', parts: ['one', 'two'].map((name) => ({ kind: 'ask', name })) };
const PLOT = { kind: 'row', name: 'asker', parts: [{ kind: 'call', name: 'first', tool: 'shop:do' }, ASKS] };
export const MODELS = [
  { file: 'asker.bpmn', source: processOf(PLOT, { argument: 'tag' }) },
  ...casesOf(PLOT, { argument: 'tag' }),
];

/** Runs of the other machines. Each is recorded past a snapshot, with questions open, and ends with their answers. */
export const ASKERS = {
  process: { type: 'process:start', input: { processRef: 'asker' } },
  case: { type: 'case:start', input: { caseRef: 'asker' } },
  graph: {
    type: 'workflow:run',
    input: {
      workflow: row(
        call('graph'),
        listen('u://1', { timeout_ms: 1, edges: { timeout: 'n2' } }),
        each([1, 2], ASK, { parallel: 2 }),
      ),
    },
  },
};

export const LARGE = 'large '.repeat(100_000);

/** What the API shows of every run, to be compared between releases. */
export async function shown(world, ids) {
  const of = async (id) => [
    id,
    { run: await world.pawl.runs.get(id), tasks: (await world.pawl.tasks.list({ runId: id })).items },
  ];
  return Object.fromEntries(await Promise.all(ids.map(of)));
}
