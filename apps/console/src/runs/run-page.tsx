import type { Run } from '@pawl/client';
import { Suspense, useMemo, type ReactNode } from 'react';
import { Link, useParams } from 'wouter';
import { path, withQuery } from '../api/request.ts';
import { hasRole, useUser } from '../session/user.ts';
import { count, nameOfRef } from '../ui/format.ts';
import { Badge, Notice } from '../ui/notice.tsx';
import { Facts, Page } from '../ui/page.tsx';
import { Loaded, Loading } from '../ui/states.tsx';
import { Inline } from '../ui/text.tsx';
import { When } from '../ui/time.tsx';
import { Cancel } from './cancel.tsx';
import { missingBefore } from './history.ts';
import { RunNotices } from './notices.tsx';
import { RUN_TYPES, viewsOf } from './run-types.ts';
import { spansOf } from './spans.ts';
import { Status } from './status.tsx';
import { Totals } from './totals.tsx';
import { Tree } from './tree.tsx';
import { useHistory, useRun } from './use-run.ts';

export function RunPage(): ReactNode {
  const { id, view } = useParams<{ id: string; view?: string }>();
  const query = useRun(id);
  if (query.data) return <KnownRun key={id} run={query.data} view={view} />;
  return (
    <Page title="Run">
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}

function KnownRun({ run, view }: { run: Run; view?: string }): ReactNode {
  const { events, broken } = useHistory(run.id);
  const spans = useMemo(() => spansOf(events, run), [events, run]);
  const missing = missingBefore(events);
  const views = Object.entries(viewsOf(run));
  const [shown, View = Loading] = views.find(([name]) => name.toLowerCase() === view) ?? views[0] ?? [];
  return (
    <Page
      title={run.ref ?? run.type}
      badge={
        <span className="row" role="status">
          <Status run={run} />
          {broken && <Badge tone="warn">Reconnecting…</Badge>}
        </span>
      }
      lead={<span className="code">{run.id}</span>}
      actions={<Cancel run={run} />}
    >
      <RunNotices run={run} />
      {missing > 0 && <Notice tone="info">This history lacks its first {count(missing, 'event')}.</Notice>}
      <Totals run={run} spans={spans} />
      <div className="split">
        <div className="stack">
          <nav className="tabs" aria-label="Views of the run">
            {views.map(([name]) => (
              <Link
                key={name}
                href={path`/runs/${run.id}/${name.toLowerCase()}`}
                aria-current={name === shown}
                replace
              >
                {name}
              </Link>
            ))}
          </nav>
          <Suspense fallback={<Loading />}>
            {events.length > 0 ? <View run={run} events={events} spans={spans} /> : <Loading />}
          </Suspense>
        </div>
        <div className="stack">
          <About run={run} />
          {(run.rootId !== undefined || spans.some(({ kind }) => kind === 'child')) && <Tree run={run} />}
        </div>
      </div>
    </Page>
  );
}

function About({ run }: { run: Run }): ReactNode {
  const { ref, conversationId, forkedFrom } = run;
  const isViewer = hasRole(useUser(), 'viewer');
  const kind = RUN_TYPES[run.type]?.definition.kind;
  const definition = ref && kind && isViewer && (
    <Link href={withQuery(path`/definitions/${kind}/${nameOfRef(ref)}`, { version: ref.split('@')[1] })}>
      {ref}
    </Link>
  );
  return (
    <section className="card part">
      <h2>About</h2>
      <Facts
        of={{
          Type: run.type,
          Definition: definition,
          Started: <When at={run.createdAt} />,
          'Started by': run.startedBy,
          Ended: run.endedAt && <When at={run.endedAt} />,
          'Waiting on': run.waitingOn && [...run.waitingOn.queues, ...run.waitingOn.resources].join(', '),
          Conversation: conversationId && (
            <Link href={withQuery('/runs', { by: 'conversationId', q: conversationId })}>
              <Inline>{conversationId}</Inline>
            </Link>
          ),
          'Forked from': forkedFrom && <Link href={path`/runs/${forkedFrom.runId}`}>{forkedFrom.runId}</Link>,
        }}
      />
    </section>
  );
}
