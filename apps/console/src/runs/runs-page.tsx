import type { RunSummary } from '@pawl/client';
import { RUN_STATUSES, totalTokens } from '@pawl/kernel';
import { Activity, Play, Search } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { now } from '../api/clock.ts';
import { path } from '../api/request.ts';
import { usePages } from '../api/use-pages.ts';
import { hasRole, useUser } from '../session/user.ts';
import { Form } from '../ui/form.tsx';
import { cost, DAY, HOUR, number, words } from '../ui/format.ts';
import { Page } from '../ui/page.tsx';
import { Select } from '../ui/select.tsx';
import { Empty, Loaded, NextPage } from '../ui/states.tsx';
import { Table, type Column } from '../ui/table.tsx';
import { Line } from '../ui/text.tsx';
import { When } from '../ui/time.tsx';
import { useFilters } from '../ui/use-filters.ts';
import { Elapsed, Status } from './status.tsx';

const REFETCH_MS = 3000;
const FIELDS = [
  ['ref', 'Definition'],
  ['id', 'Run ID'],
  ['code', 'Error code'],
  ['startedBy', 'Started by'],
  ['conversationId', 'Conversation'],
] as const;
const PERIODS = [
  ['hour', HOUR],
  ['day', DAY],
  ['week', 7 * DAY],
] as const;

const COLUMNS: Column<RunSummary>[] = [
  {
    name: 'Run',
    cell: ({ id, ref, type }) => (
      <Link className="cell-link" href={path`/runs/${id}`}>
        <Line>{ref ?? type}</Line>
        <small className="line code">{id}</small>
      </Link>
    ),
  },
  {
    name: 'Status',
    cell: (run) => (
      <>
        <Status run={run} />
        <small className="code minor">
          <Line>{(run.error ?? run.incident)?.code ?? ''}</Line>
        </small>
      </>
    ),
  },
  { name: 'Started', cell: ({ createdAt }) => <When at={createdAt} /> },
  { name: 'By', minor: true, cell: ({ startedBy }) => <Line>{startedBy ?? '–'}</Line> },
  { name: 'Duration', minor: true, numeric: true, cell: (run) => <Elapsed run={run} /> },
  { name: 'Tokens', minor: true, numeric: true, cell: ({ usage }) => number(totalTokens(usage)) },
];
const COST: Column<RunSummary> = {
  name: 'Cost',
  minor: true,
  numeric: true,
  cell: ({ usage }) => (usage.cost === undefined ? '–' : cost(usage.cost)),
};

export function RunsPage(): ReactNode {
  const [filters, change] = useFilters();
  const { status, within, by = 'ref', q } = filters;
  const [, ms] = PERIODS.find(([name]) => name === within) ?? [];
  const runs = usePages<RunSummary>(
    ['run list', filters],
    '/v1/runs',
    () => ({
      [by]: q,
      ...(status === 'incident' ? { incident: 'true' } : { status }),
      since: ms && new Date(now() - ms).toISOString(),
    }),
    REFETCH_MS,
  );
  const isFiltered = Boolean(status ?? within ?? q);
  const start = hasRole(useUser(), 'caller') && (
    <Link className="button primary" href="/start">
      <Play /> Start a run
    </Link>
  );
  return (
    <Page title="Runs" actions={start}>
      <div className="filters">
        <SearchBox by={by} q={q ?? ''} onSearch={change} />
        <Select
          label="Status"
          value={status}
          options={[
            ['', 'Any status'],
            ...[...RUN_STATUSES, 'incident'].map((each) => [each, words(each)] as const),
          ]}
          onChange={(value) => change({ status: value })}
        />
        <Select
          label="Started"
          value={within}
          options={[['', 'Any time'], ...PERIODS.map(([name]) => [name, `In the last ${name}`] as const)]}
          onChange={(value) => change({ within: value })}
        />
      </div>
      <Loaded query={runs}>
        {(rows) =>
          rows.length > 0 ? (
            <Table
              label="Runs"
              columns={rows.some(({ usage }) => usage.cost !== undefined) ? [...COLUMNS, COST] : COLUMNS}
              rows={rows}
              keyOf={({ id }) => id}
            />
          ) : (
            <Empty icon={Activity} title={isFiltered ? 'No run matches' : 'No runs yet'}>
              {isFiltered ? 'A search matches whole names only.' : 'Runs appear here as soon as they start.'}
            </Empty>
          )
        }
      </Loaded>
      <NextPage of={runs} />
    </Page>
  );
}

function SearchBox({
  by,
  q,
  onSearch,
}: {
  by: string;
  q: string;
  onSearch: (search: { by: string; q: string }) => void;
}): ReactNode {
  const [field, setField] = useState(by);
  const [text, setText] = useState(q);
  const [, navigate] = useLocation();
  const search = (wanted: string): void => {
    if (wanted === '') onSearch({ by: '', q: '' });
    else if (field === 'id') navigate(path`/runs/${wanted}`);
    else onSearch({ by: field, q: wanted });
  };
  return (
    <Form className="search" role="search" onSubmit={() => search(text.trim())}>
      <Select label="Search by" value={field} options={FIELDS} onChange={setField} />
      <input
        type="search"
        aria-label="Search runs"
        placeholder="Search runs"
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          if (target.value === '') search('');
        }}
      />
      <button aria-label="Search">
        <Search />
      </button>
    </Form>
  );
}
