import { Vault } from '../../libs/subscriptions/src/credentials/vault.js';
import { ENCRYPTION_KEY } from './keys.js';
import type { TestDatabase } from './postgres.js';

export interface Seed {
  /** A receiver that the caller started on loopback. Subscription `n` gets the path `/n`. */
  url: string;
  /** Tenants are `<name>-0`, `<name>-1`, …; events are `<name>_0`, …, newest first. Each call needs its own name. */
  name?: string;
  /** Dealt out to the tenants in turn. */
  subscriptions?: number;
  /** Each goes to every subscription of its tenant. Low-numbered tenants get more than their share. */
  events?: number;
  tenants?: number;
  /** The events are spread evenly between these two ages. */
  newestDaysAgo?: number;
  oldestDaysAgo?: number;
  /** Percentages of the deliveries. The rest have succeeded. */
  mix?: Partial<typeof REALISTIC_MIX>;
  /** Needed to keep `queued` deliveries waiting beside a running worker. */
  paused?: boolean;
  encryptionKey?: string;
}

/** `retrying` deliveries have failed once and are due in a day; `queued` ones are untried and due. */
export const REALISTIC_MIX = { dead: 2, skipped: 1, cancelled: 0.1, retrying: 0.5, queued: 0 };

export const SEEDED_SECRET = `whsec_${Buffer.alloc(32, 'seed').toString('base64')}`;

// One event in 10,000 is the rare `account.closed`.
const EVENT_TYPE = `
  case when n % 10000 = 9999 then 'account.closed'
  else (array['task.created', 'task.updated', 'task.updated', 'comment.added', 'invoice.paid'])[n % 5 + 1] end`;

/** A number from 0 up to 1 that looks random and is the same on every run. */
const chance = (text: string) => `((hashtext(${text}) & 1048575) / 1048576.0::float8)`;

const OWNERS = `
  create temp table seeded_tenants as select n, new_key() as key from generate_series(0, (select tenants - 1 from given)) n;
  insert into tenants (key, id) select key, name || '-' || n from seeded_tenants, given;

  create temp table seeded_subscriptions as
    select s.n, new_key() as key, t.key as tenant_key, url || '/' || s.n as url
    from given cross join generate_series(0, subscriptions - 1) s(n) join seeded_tenants t on t.n = s.n % tenants;
  insert into subscriptions (key, tenant_key, url, paused, credentials, encryption_key_id, version, epoch, status,
    status_reason, disabled_automatically, verified, verify_tries, transport, events, metadata, timeout_seconds,
    max_concurrency, ordered, signature_scheme, payload_format, updated_at)
  select key, tenant_key, s.url, paused, decode(credentials, 'hex'), encryption_key_id, 1, 1, 'active',
    'An admin vouched for the URL.', false, true, 0, 'push', '{*}', '{}', 15, 16, false, 'hmac', 'envelope', now()
  from seeded_subscriptions s, given;
  insert into lanes (subscription_key) select key from seeded_subscriptions`;

const EVENTS = `
  create temp table seeded_events as
    select e.n, at, key_at(at) + (t.key + e.n) % 1048576 as key, t.key as tenant_key,
      convert_to(json_build_object('n', e.n, 'title', 'Task ' || e.n, 'note', md5(e.n::text))::text, 'UTF8') as data
    from given cross join generate_series(0, events - 1) e(n)
    join seeded_tenants t on t.n = floor(tenants * ${chance('e.n::text')} ^ 3)::int,
    lateral (select now() - interval '1 day' * (newest + (oldest - newest) * (e.n + 1) / events) as at) accepted;
  insert into events (key, tenant_key, event_id, event_type, occurred_at, data)
  select key, tenant_key, name || '_' || n, ${EVENT_TYPE}, to_char(at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'), data
  from seeded_events, given order by key`;

// One success in twenty took a retry.
const DELIVERIES = `
  create temp table seeded_deliveries as
    select e.key as event_key, s.key as subscription_key, tenant_key, at, url, length(data) as size, fate,
      case fate when 'dead' then 3 when 'retrying' then 1 when 'succeeded' then 1 + (e.n % 20 = 19)::int else 0 end as tries
    from seeded_events e join seeded_subscriptions s using (tenant_key), lateral (
      select (fates)[width_bucket(100 * ${chance(`e.n || ' ' || s.n`)}, thresholds)] as fate from given) drawn
    order by 1, 2;
  insert into deliveries (event_key, subscription_key, size, attempt_count, status, reason)
  select event_key, subscription_key, size, tries,
    case when fate in ('retrying', 'queued') then 'pending' else fate end::delivery_status,
    case fate when 'dead' then 'exhausted' when 'skipped' then 'subscription_disabled' when 'cancelled' then 'discarded' end
  from seeded_deliveries;
  insert into pending (event_key, subscription_key, position, tries, background, due_at)
  select event_key, subscription_key, nextval('stamps') * 1024, tries, tries > 0,
    case when tries > 0 then now() + interval '1 day' else at end
  from seeded_deliveries where fate in ('retrying', 'queued');
  insert into dead_letters (key, event_key, subscription_key, tenant_key, reason, cause)
  select key_at(at) + nextval('stamps') % 1048576, event_key, subscription_key, tenant_key, 'exhausted', 'http_500'
  from seeded_deliveries where fate = 'dead'`;

const ATTEMPTS = `
  create temp view seeded_attempts as
    select d.*, number, fate = 'succeeded' and number = tries as ok, at + (number - 1) * interval '5 ms' as started_at,
      (20 / (1.01 - ${chance('(event_key # subscription_key)::text')}))::int as duration_ms
    from seeded_deliveries d, generate_series(1, tries) number;
  insert into attempts (event_key, subscription_key, number, started_at, duration_ms, url, address, trigger, status_code,
    request_headers, response_headers, response_body, error_code, error_message)
  select event_key, subscription_key, number, started_at, duration_ms, url, '127.0.0.1',
    case number when 1 then 'initial' else 'retry' end, case when ok then 200 else 500 end,
    e'User-Agent:Hookwright/0.1.0\\n', e'content-type:text/plain\\n', case when ok then 'ok' else 'Internal Server Error' end,
    case when not ok then 'http_status' end, case when not ok then 'The receiver answered 500.' end
  from seeded_attempts;

  insert into stats as s (subscription_key, seconds, at, latency_bucket, delivered, failed, retried, dead)
  select key, seconds, date_bin(seconds * interval '1 second', started_at, 'epoch'), ceil(ln(duration_ms + 1) / ln(1.25::float8)),
    count(*) filter (where ok), count(*) filter (where not ok),
    count(*) filter (where number < tries or fate = 'retrying'), count(*) filter (where number = tries and fate = 'dead')
  from seeded_attempts, unnest(array[subscription_key, 0]) key, unnest(array[60, 3600]) seconds
  where seconds = 3600 or started_at > now() - interval '2 days' group by 1, 2, 3, 4 order by 1, 2, 3, 4
  on conflict (subscription_key, seconds, at, latency_bucket) do update set delivered = s.delivered + excluded.delivered,
    failed = s.failed + excluded.failed, retried = s.retried + excluded.retried, dead = s.dead + excluded.dead`;

/**
 * Fills a migrated database with history, in one transaction, and gives the ids that the API will show.
 * It makes `events * subscriptions / tenants` deliveries.
 */
export async function seed(database: Pick<TestDatabase, 'query'>, options: Seed) {
  const { url, name = 'seed', subscriptions = 1, tenants = subscriptions, events = 1000, paused = false } = options;
  const { newestDaysAgo: newest = 0, oldestDaysAgo: oldest = 7, mix = REALISTIC_MIX } = options;
  if (new URL(url).hostname !== '127.0.0.1') throw new Error(`Seeded subscriptions must point at 127.0.0.1: ${url}`);

  const vault = new Vault({ encryptionKeys: [Buffer.from(options.encryptionKey ?? ENCRYPTION_KEY, 'base64')] } as any);
  const sealed = vault.seal({ keys: { secret: SEEDED_SECRET }, access: { headers: {} } });
  const thresholds = Object.values(mix).reduce((sums, share) => [...sums, sums.at(-1)! + share], [0]);
  const given = JSON.stringify({
    ...{ url, name, subscriptions, tenants, events, paused, newest, oldest, thresholds },
    fates: [...Object.keys(mix), 'succeeded'],
    credentials: sealed.credentials!.toString('hex'),
    encryption_key_id: sealed.encryption_key_id,
  });
  const rows = await database.query(`
    set work_mem = '128MB'; set jit = off;
    create temp table given as select * from json_to_record('${given.replaceAll("'", "''")}') as g(
      url text, name text, subscriptions int, tenants int, events int, paused boolean, newest float8, oldest float8,
      thresholds float8[], fates text[], credentials text, encryption_key_id text);
    analyze given; ${OWNERS}; analyze seeded_tenants, seeded_subscriptions;
    ${EVENTS}; analyze seeded_events; ${DELIVERIES}; ${ATTEMPTS};
    select 'sub_' || lpad(to_hex(key), 16, '0') as id from seeded_subscriptions order by n`);
  await database.query(
    'vacuum analyze tenants, subscriptions, lanes, events, deliveries, pending, attempts, dead_letters, stats',
  );
  return {
    tenantIds: Array.from({ length: tenants }, (_, n) => `${name}-${n}`),
    subscriptionIds: rows.map(({ id }) => id as string),
  };
}
