import type { ArgumentsOf, ItemOf, ListOperation, Page, QueryOf } from '@hookwright/sdk';
import { useInfiniteQuery, type UseInfiniteQueryResult } from '@tanstack/react-query';
import { timesOf } from '../filters/range';
import type { Params } from '../text/paths';
import { api } from './client';
import { OFTEN_MS } from './use-api';

export type List<Row> = UseInfiniteQueryResult<Row[]>;

interface Options {
  /** The id in the operation's path. */
  id?: string;
  /** A view's parameters, which give the time range and may turn the live tail on. */
  view?: Params;
  enabled?: boolean;
}

export function useList<Name extends ListOperation>(
  name: Name,
  query: QueryOf<Name>,
  { id, view = {}, enabled }: Options = {},
): List<ItemOf<Name>> {
  return useInfiniteQuery({
    queryKey: ['api', name, id, query, view.range, view.since, view.until],
    queryFn: ({ pageParam: cursor }) => {
      const input: unknown = [{ path: { id }, query: { ...query, ...timesOf(view), cursor } }];
      const page: Promise<unknown> = api().call(name, ...(input as ArgumentsOf<Name>));
      return page as Promise<Page<ItemOf<Name>>>;
    },
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.next_cursor,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    refetchInterval: view.live ? 2 * OFTEN_MS : false,
    enabled,
  });
}
