import { useSearchParams } from 'react-router';
import { useSession } from '../session/session';
import type { Params } from '../text/paths';

/** These choose what is shown of the results, and filter nothing out. */
const NOT_FILTERS = new Set(['live', 'tab', 'delivery', 'attempt', 'selected']);

interface Filters {
  params: Record<string, string | undefined>;
  /** The tenant that staff have narrowed the view to. A subscriber's key does that by itself. */
  tenant: string | undefined;
  isFiltered: boolean;
  set: (changes: Params) => void;
  clear: () => void;
}

/** A view's whole state is in its address, so that it can be pasted into a ticket. */
export function useFilters(): Filters {
  const [search, setSearch] = useSearchParams();
  const { isStaff } = useSession();
  const params: Filters['params'] = Object.fromEntries([...search].filter(([, value]) => value));
  const filters = Object.keys(params).filter((name) => !NOT_FILTERS.has(name));

  function set(changes: Params): void {
    // The address itself, since a change just before this one may not have been rendered yet.
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setSearch(next, { replace: true, preventScrollReset: true });
  }

  return {
    params,
    tenant: isStaff ? params.tenant : undefined,
    isFiltered: filters.length > 0,
    set,
    clear: () => set(Object.fromEntries(filters.map((name) => [name, null]))),
  };
}
