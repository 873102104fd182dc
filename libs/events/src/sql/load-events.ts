import type { Statement } from '@hookwright/database';

/** Payloads come as text, which is half the size of bytea's hex. They are valid UTF-8, so the bytes survive. */
export const LOAD_EVENTS: Statement = {
  name: 'load-events',
  text: `
    select e.key, e.event_id, e.event_type, e.occurred_at, e.test, e.callback_suffix,
      (select id from tenants t where t.key = e.tenant_key) as tenant_id,
      convert_from(e.data, 'UTF8') as data, convert_from(e.versions, 'UTF8') as versions
    from events e where e.key = any($1)`,
};
