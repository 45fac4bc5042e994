import { join } from 'node:path';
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

export const LARGE = 'large '.repeat(100_000);

/** What the API shows of every run, to be compared between releases. */
export async function shown(world, ids) {
  const of = async (id) => [
    id,
    { run: await world.pawl.runs.get(id), tasks: (await world.pawl.tasks.list({ runId: id })).items },
  ];
  return Object.fromEntries(await Promise.all(ids.map(of)));
}
