export type Params = Record<string, string | null | undefined>;

/** Empty values are left out. */
export function pathWith(path: string, params: Params): string {
  const query = new URLSearchParams(Object.entries(params).filter((entry): entry is [string, string] => !!entry[1]));
  return query.size ? `${path}?${query}` : path;
}

/** An event's id is unique only within its tenant. */
export function eventPath(event: { event_id: string; tenant_id: string }, delivery?: string): string {
  return pathWith(`/events/${event.event_id}`, { tenant: event.tenant_id, delivery });
}

export const subscriptionPath = (id: string): string => `/subscriptions/${id}`;
