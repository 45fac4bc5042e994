import {
  ResourceNotFoundError,
  type ReadResourceResult,
  type Resource,
  type ResourceTemplateType,
} from '@modelcontextprotocol/server';
import { RUN_ID } from '@pawl/kernel';
import type { Progress } from '@pawl/runtime';
import { listReadableRuns } from '../access/readable-runs.ts';
import type { Peer } from '../peer/peer.ts';

const ROOT = 'agent://workflow';
const mimeType = 'application/json';
/** The most workflows that the root resource shows. */
const MOST = 100;
const PAGE = 1000;

export const RESOURCES: Resource[] = [
  {
    uri: ROOT,
    name: 'workflows',
    description: 'The state of each workflow run that has not ended.',
    mimeType,
  },
];

export const TEMPLATES: ResourceTemplateType[] = [
  {
    uriTemplate: `${ROOT}/{id}`,
    name: 'workflow',
    description: 'The state of one workflow run: driving, suspended or terminal.',
    mimeType,
  },
];

export async function readResource(peer: Peer, uri: string): Promise<ReadResourceResult> {
  const content = uri === ROOT ? await liveWorkflows(peer) : await workflowAt(peer, uri);
  if (!content) throw new ResourceNotFoundError(uri, 'There is no such resource.');
  return { contents: [{ uri, mimeType, text: JSON.stringify(content) }] };
}

async function workflowAt(peer: Peer, uri: string): Promise<object | undefined> {
  const id = uri.startsWith(`${ROOT}/`) ? uri.slice(ROOT.length + 1) : '';
  const now = RUN_ID.test(id) ? await peer.progress.get(id) : undefined;
  return now?.position && peer.mayRead({ ...now.run, context: now.context }) ? stateOf(now) : undefined;
}

async function liveWorkflows(peer: Peer): Promise<object> {
  const ids = new Set<string>();
  for await (const id of liveIds(peer)) if (ids.add(id).size > MOST) break;
  const found = await Promise.all([...ids].slice(0, MOST).map((id) => peer.progress.get(id)));
  return { workflows: found.flatMap((now) => (now ? stateOf(now) : [])), truncated: ids.size > MOST };
}

async function* liveIds({ core, user }: Peer): AsyncGenerator<string> {
  for (const status of ['running', 'waiting'] as const) {
    let cursor: string | undefined;
    do {
      const { items, next } = await listReadableRuns(core, user, { status, limit: PAGE, cursor });
      yield* items.filter(({ type }) => type === 'workflow:run').map(({ id }) => id);
      cursor = next ?? undefined;
    } while (cursor !== undefined);
  }
}

function stateOf({ run, busy, tasks, watching, position }: Progress): object {
  const { id, ref, status, output, error } = run;
  const facts = { uri: `${ROOT}/${id}`, id, ref, budget: position?.budget };
  if (run.endedAt !== undefined) return { ...facts, state: 'terminal', status, output, error };
  const suspended = !busy && (tasks.length > 0 || watching.length > 0);
  return {
    ...facts,
    state: suspended ? 'suspended' : 'driving',
    nodes: position?.nodes,
    watching,
    tasks: tasks.map(({ id, kind, groups, payload, expiresAt }) => ({
      id,
      kind,
      groups,
      payload,
      expiresAt,
    })),
  };
}
