import type { Definition } from '@pawl/client';
import { Play } from 'lucide-react';
import { Suspense, type ReactNode } from 'react';
import { Link, useParams } from 'wouter';
import { path, withQuery } from '../api/request.ts';
import { RUN_TYPES } from '../runs/run-types.ts';
import { hasRole, useUser } from '../session/user.ts';
import { words } from '../ui/format.ts';
import { Badge } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Select } from '../ui/select.tsx';
import { Loaded, Loading } from '../ui/states.tsx';
import { Inline } from '../ui/text.tsx';
import { When } from '../ui/time.tsx';
import { useFilters } from '../ui/use-filters.ts';
import { Files } from './files.tsx';
import { Source } from './source.tsx';
import { useDefinition } from './use-definitions.ts';

export function DefinitionPage(): ReactNode {
  const { kind, ref } = useParams<{ kind: string; ref: string }>();
  const [{ version, against }, change] = useFilters();
  const query = useDefinition(kind, ref, version);
  const { Picture } = Object.values(RUN_TYPES).find(({ definition }) => definition.kind === kind) ?? {};
  const actions = (
    <>
      <Link className="button" href={withQuery('/runs', { q: ref })}>
        Its runs
      </Link>
      {hasRole(useUser(), 'caller') && (
        <Link
          className="button primary"
          href={withQuery('/start', { kind, ref: version ? `${ref}@${version}` : ref })}
        >
          <Play /> Start a run
        </Link>
      )}
    </>
  );
  return (
    <Page title={ref} badge={<Badge>{words(kind)}</Badge>} actions={actions}>
      <Loaded query={query}>
        {(definition) => {
          const others = definition.versions
            .map((each) => each.version)
            .filter((each) => each !== definition.version);
          return (
            <div className="split">
              <section className="stack">
                <div className="page-head">
                  <h2>Version {definition.version}</h2>
                  {others.length > 0 && (
                    <Select
                      label="Compare"
                      value={against}
                      options={[
                        ['', 'No comparison'],
                        ...others
                          .toReversed()
                          .map((each) => [String(each), `Changes from version ${each}`] as const),
                      ]}
                      onChange={(value) => change({ against: value })}
                    />
                  )}
                </div>
                {Picture && !against && (
                  <Suspense fallback={<Loading />}>
                    <Picture source={definition.source} />
                  </Suspense>
                )}
                {against ? (
                  <Comparison definition={definition} against={against} />
                ) : (
                  <Source text={definition.source} />
                )}
                <Files files={definition.files} />
              </section>
              <Versions definition={definition} />
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}

function Comparison({
  definition: { kind, ref, source },
  against,
}: {
  definition: Definition;
  against: string;
}): ReactNode {
  return (
    <Loaded query={useDefinition(kind, ref, against)}>
      {(other) => <Source text={source} was={other.source} />}
    </Loaded>
  );
}

function Versions({ definition }: { definition: Definition }): ReactNode {
  const { kind, ref, current, versions } = definition;
  return (
    <section className="card part versions">
      <h2>Versions</h2>
      <ul>
        {versions.toReversed().map(({ version, publishedAt, publishedBy, staged }) => (
          <li key={version}>
            <Link
              href={withQuery(path`/definitions/${kind}/${ref}`, { version })}
              aria-current={version === definition.version}
            >
              <span className="row">
                Version {version} {version === current && <Badge tone="good">Current</Badge>}
                {staged && <Badge>Draft</Badge>}
              </span>
              <small>
                <When at={publishedAt} />,{' '}
                <Inline>{publishedBy ? `by ${publishedBy}` : 'at start-up'}</Inline>
              </small>
            </Link>
          </li>
        ))}
      </ul>
    </section>
  );
}
