import type { Page, Run, RunEvent } from '@pawl/client';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { get, path } from '../api/request.ts';
import { useFirst } from '../ui/states.tsx';
import { Line } from '../ui/text.tsx';
import { childOf, spansOf } from './spans.ts';
import { Status } from './status.tsx';

const REFETCH_MS = 3000;
const CHILDREN = 10;

interface Member {
  readonly run: Run;
  readonly children: readonly string[];
}

/** The run among its ancestors and descendants. */
export function Tree({ run }: { run: Run }): ReactNode {
  return (
    <section className="card part tree">
      <h2>Run tree</h2>
      <ul>
        <Branch id={run.rootId ?? run.id} current={run.id} />
      </ul>
    </section>
  );
}

function Branch({ id, current }: { id: string; current: string }): ReactNode {
  const { data, isError } = useQuery({
    queryKey: ['tree', id],
    queryFn: () => memberOf(id),
    refetchInterval: ({ state }) => state.data?.run.endedAt === undefined && REFETCH_MS,
  });
  const [children, more] = useFirst(data?.children ?? [], CHILDREN);
  return (
    <li>
      <Link href={path`/runs/${id}`} aria-current={id === current}>
        <Line>{data?.run.ref ?? id}</Line>
        {data ? <Status run={data.run} /> : isError && <small>Not available</small>}
      </Link>
      {children.length > 0 && (
        <ul>
          {children.map((child) => (
            <Branch key={child} id={child} current={current} />
          ))}
        </ul>
      )}
      {more}
    </li>
  );
}

/** The run is read first, so that one which has ended has all its children. */
async function memberOf(id: string): Promise<Member> {
  const run = await get<Run>(path`/v1/runs/${id}`);
  const { items } = await get<Page<RunEvent>>(path`/v1/runs/${id}/events`);
  return {
    run,
    children: spansOf(items, run)
      .filter(({ kind }) => kind === 'child')
      .map(childOf),
  };
}
