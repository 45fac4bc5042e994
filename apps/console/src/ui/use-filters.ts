import { useSearchParams } from 'wouter';

/** Filters live in the address, so that a view can be shared. An empty value removes its filter. */
export function useFilters(): [Partial<Record<string, string>>, (changes: Record<string, string>) => void] {
  const [search, setSearch] = useSearchParams();
  const filters = Object.fromEntries(search);
  const change = (changes: Record<string, string>): void => {
    const kept = Object.entries({ ...filters, ...changes }).filter(([, value]) => value !== '');
    setSearch(new URLSearchParams(kept), { replace: true });
  };
  return [filters, change];
}
