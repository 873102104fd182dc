import type { Caller } from '@hookwright/access';
import { Batcher, idOf, Logger, SECOND, timeOfKey, type Problem } from '@hookwright/common';
import { Database, entityPage, RejectedEvent, whereEqual, type PageQuery } from '@hookwright/database';
import { Injectable } from '@nestjs/common';
import { refusedEventsOf } from './refused-body.js';
import type { RejectedEventPage } from './rejected-events.view.js';

type Rejection = Omit<RejectedEvent, 'key'>;

const KEPT = 10_000;
/** A publisher that is refused in a loop must not crowd out the others' entries, nor load the database. */
const MOST_A_SECOND_PER_KEY = 100;

const RECORD = `
  with trimmed as (delete from rejected_events where key <= (select key from rejected_events order by key desc offset $2 limit 1))
  insert into rejected_events (tenant_id, event_type, event_id, status, code, cause, key_name)
  select tenant_id, event_type, event_id, status, code, cause, key_name from json_populate_recordset(null::rejected_events, $1)`;

/** A bounded record of refused publishes, with no payload: "it never got in" is an answer too. */
@Injectable()
export class RejectedEvents {
  private readonly writes = new Batcher({
    capacity: 1000,
    mostWaiting: 2000,
    lingerMs: 50,
    run: async (rows: Rejection[]) =>
      void (await this.database.query(RECORD, [JSON.stringify(rows), KEPT - rows.length])),
  });
  private counts = new Map<string | null, number>();
  private countedSince = 0;

  constructor(
    private readonly database: Database,
    private readonly logger: Logger,
  ) {}

  /** The publisher's answer does not wait for this. */
  note(caller: Caller, body: Buffer | undefined, problem: Problem): void {
    if (Date.now() - this.countedSince > SECOND)
      [this.counts, this.countedSince] = [new Map<string | null, number>(), Date.now()];
    const count = this.counts.get(caller.id) ?? 0;
    if (count >= MOST_A_SECOND_PER_KEY) return;
    const { status, code, message } = problem;
    // The parser's own words quote the body.
    const cause = message
      .replace(/(not valid JSON):.*/s, '$1.')
      .slice(0, 1000)
      .replaceAll('\0', '')
      .toWellFormed();
    const events = refusedEventsOf(body, problem);
    this.counts.set(caller.id, count + events.length);
    for (const ids of events) {
      this.writes
        .add({ ...ids, tenant_id: caller.tenant?.id ?? ids.tenant_id, status, code, cause, key_name: caller.name })
        .catch((err: unknown) => this.logger.debug({ err }, 'a refused publish was not recorded'));
    }
  }

  list(
    caller: Caller,
    query: PageQuery & { tenant_id?: string; event_type?: string; event_id?: string },
  ): Promise<RejectedEventPage> {
    const rejected = whereEqual(this.database.manager.createQueryBuilder(RejectedEvent, 'rejected'), {
      'rejected.tenant_id': caller.tenant ? caller.tenantIdFor(query.tenant_id) : query.tenant_id,
      'rejected.event_type': query.event_type,
      'rejected.event_id': query.event_id,
    });
    return entityPage(rejected, query, ({ key, ...row }) => ({
      id: idOf('rejected event', key),
      ...row,
      created_at: timeOfKey(key),
    }));
  }
}
