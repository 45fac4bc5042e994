import { contextText, DEFAULT_TENANT_KEY, type JsonObject, type RunSummary } from '@pawl/kernel';
import type { Page, RunQuery } from '@pawl/ports';
import { allowsContext, filteredPage, RunsApi, type BaseCore } from '@pawl/runtime';
import { hasRole, type User } from './user.ts';

const NO_RUNS = { items: [], next: null };

/** The runs that match the query and that the user may read. */
export async function listReadableRuns(
  core: BaseCore,
  user: User,
  asked: RunQuery,
): Promise<Page<RunSummary>> {
  const isViewer = hasRole(user, 'viewer');
  if (!isViewer && (asked.startedBy ?? user.name) !== user.name) return NO_RUNS;
  const query = { ...asked, startedBy: isViewer ? asked.startedBy : user.name };
  const runs = new RunsApi(core);
  if (!user.context) return runs.list(query);

  const indexed = indexedMembers(user.context, core.settings);
  if (Object.entries(indexed).some(([key, text]) => (asked.context?.[key] ?? text) !== text)) return NO_RUNS;
  const context = { ...asked.context, ...indexed };
  // A summary has only the indexed members of its run's context, so any other is checked in the run itself.
  const isAllowed = async (run: { id: string; context?: JsonObject }): Promise<boolean> =>
    allowsContext(user, run.context) || allowsContext(user, (await core.runs.load(run.id))?.context);
  return filteredPage(
    (paging) => runs.list({ ...query, context, ...paging }),
    async (run) => ((await isAllowed(run)) ? run : undefined),
    query,
  );
}

function indexedMembers(
  context: JsonObject,
  { tenantKey = DEFAULT_TENANT_KEY, searchKeys = [] }: BaseCore['settings'],
): Record<string, string> {
  return Object.fromEntries(
    [tenantKey, ...searchKeys].flatMap((key) => {
      const text = contextText(context, key);
      return text === undefined ? [] : [[key, text]];
    }),
  );
}
