import type { DefinitionSummary } from '@pawl/client';
import { FileText } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { path, withQuery } from '../api/request.ts';
import { words } from '../ui/format.ts';
import { Badge } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Table, type Column } from '../ui/table.tsx';
import { Line } from '../ui/text.tsx';
import { When } from '../ui/time.tsx';
import { useDefinitions } from './use-definitions.ts';

const COLUMNS: Column<DefinitionSummary>[] = [
  {
    name: 'Name',
    cell: ({ kind, ref, current, versions }) => (
      <Link
        className="cell-link"
        href={withQuery(path`/definitions/${kind}/${ref}`, {
          version: current > 0 ? undefined : versions.length,
        })}
      >
        <Line>{ref}</Line>
      </Link>
    ),
  },
  { name: 'Kind', cell: ({ kind }) => <Badge>{words(kind)}</Badge> },
  {
    name: 'Current version',
    cell: ({ current, versions }) => (current > 0 ? `${current} of ${versions.length}` : 'Drafts only'),
  },
  {
    name: 'Published',
    minor: true,
    cell({ current, versions }) {
      const at = versions.find(({ version }) => version === current)?.publishedAt;
      return at && <When at={at} />;
    },
  },
];

export function DefinitionsPage(): ReactNode {
  return (
    <Page title="Definitions" lead="What can be run. A run keeps the version that it started with.">
      <Loaded query={useDefinitions()}>
        {(rows) =>
          rows.length > 0 ? (
            <Table
              label="Definitions"
              columns={COLUMNS}
              rows={rows}
              keyOf={({ kind, ref }) => `${kind}/${ref}`}
            />
          ) : (
            <Empty icon={FileText} title="Nothing is published yet">
              Run <code>pawl publish</code>, or list files under <code>definitions</code> in pawl.yaml.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
