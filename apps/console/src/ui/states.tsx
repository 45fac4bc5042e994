import type { LucideIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Pages } from '../api/use-pages.ts';
import { number } from './format.ts';
import { Problem } from './notice.tsx';

interface Asked<Data> {
  readonly data: Data | undefined;
  readonly error: unknown;
  readonly refetch: () => unknown;
}

/** What a query gave. If a later fetch fails, that stays, below the error. */
export function Loaded<Data>({
  query: { data, error, refetch },
  children,
}: {
  query: Asked<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  return (
    <>
      <Problem error={error} action={<button onClick={() => void refetch()}>Try again</button>} />
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}

export function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function NextPage({ of: pages }: { of: Pages<unknown> }): ReactNode {
  if (!pages.hasNextPage) return null;
  return (
    <button
      className="next-page"
      disabled={pages.isFetchingNextPage}
      onClick={() => void pages.fetchNextPage()}
    >
      Show more
    </button>
  );
}

/** The first items of a list of any length, and a button for more. */
export function useFirst<Item>(items: readonly Item[], step: number): [Item[], ReactNode] {
  const [limit, setLimit] = useState(step);
  const button = items.length > limit && (
    <button type="button" className="more" onClick={() => setLimit(limit * 4)}>
      Show more ({number(items.length - limit)} left)
    </button>
  );
  return [items.slice(0, limit), button];
}
