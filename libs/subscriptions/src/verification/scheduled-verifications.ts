import { Logger, MINUTE, Problem, SECOND, type SubscriptionKey, type TenantKey } from '@hookwright/common';
import { Database, Scope, type Sql, type Subscription } from '@hookwright/database';
import { Injectable } from '@nestjs/common';
import { HOW_TO_ANSWER } from '../status.js';
import { SubscriptionStore, THE_SYSTEM } from '../subscription-store.js';
import { ChallengeLimit, HAS_ROOM } from './challenge-limit.js';
import { CHALLENGE_TIMEOUT_SECONDS } from './challenger.js';
import { giveUp, Verifications } from './verifications.js';

/** The subscriber needs time to install the secret that the creation's answer showed. */
const WAITS_MS = [5 * SECOND, 15 * SECOND, MINUTE, 5 * MINUTE];
/** Far above what one tenant's limit lets hang at a time. */
const MOST_AT_ONCE = 512;
/** Few enough to leave the API its share of the database pool. */
const CLAIMED_AT_ONCE = 8;

// Moving `verify_at` past the timeout is the claim: if this process dies, the try comes due again by itself.
// A tenant that has spent its limit is passed over, so its import delays no other tenant's challenge.
const CLAIM = `
  update subscriptions set verify_at = now() + interval '${CHALLENGE_TIMEOUT_SECONDS + 3} seconds'
  where key in (
    select s.key from subscriptions s join tenants t on t.key = s.tenant_key
    where s.verify_at <= now() and ${HAS_ROOM}
    order by s.verify_at limit ${CLAIMED_AT_ONCE} for no key update of s skip locked)
  returning key, tenant_key`;

async function retryOrGiveUp(row: Subscription, cause: string, sql: Sql): Promise<void> {
  if (!row.verify_at) return;
  const waitMs = WAITS_MS[row.verify_tries++];
  if (waitMs === undefined) return giveUp(row, cause, sql);
  row.verify_at = new Date(Date.now() + waitMs);
  const subject = row.pending_url ? 'The current URL is served meanwhile, but the new one' : 'The URL';
  row.status_reason = `${subject} is not verified yet, and will be tried again. ${cause} ${HOW_TO_ANSWER}`;
}

/** Sends the challenges that are due. */
@Injectable()
export class ScheduledVerifications {
  private readonly underWay = new Set<Promise<void>>();

  constructor(
    private readonly database: Database,
    private readonly store: SubscriptionStore,
    private readonly verifications: Verifications,
    private readonly limit: ChallengeLimit,
    private readonly logger: Logger,
  ) {}

  /** Starts some, without waiting for their answers. Gives whether more may be due. */
  async startDue(): Promise<boolean> {
    if (this.underWay.size >= MOST_AT_ONCE) return false;
    const claimed = await this.database.query<{ key: SubscriptionKey; tenant_key: TenantKey }>(CLAIM);
    for (const { key, tenant_key } of claimed) {
      if (await this.limit.allows(tenant_key)) {
        const verifying = this.verify(key).finally(() => this.underWay.delete(verifying));
        this.underWay.add(verifying);
      } else {
        await this.database.query(
          'update subscriptions set verify_at = now() where key = $1 and verify_at is not null',
          [key],
        );
      }
    }
    return claimed.length === CLAIMED_AT_ONCE;
  }

  async finish(): Promise<void> {
    await Promise.all(this.underWay);
  }

  private async verify(key: SubscriptionKey): Promise<void> {
    try {
      await this.verifications.tryOnce(
        THE_SYSTEM,
        await this.store.find(Scope.everyTenant, key),
        'automatic',
        retryOrGiveUp,
      );
    } catch (err) {
      // A Problem means that it was deleted meanwhile.
      if (!(err instanceof Problem))
        this.logger.warn({ err }, 'a verification was interrupted, and will be tried again');
    }
  }
}
