import { Problem, type TenantKey } from '@hookwright/common';
import { Database } from '@hookwright/database';
import { Injectable } from '@nestjs/common';

/** A tenant may send this many at once, and then one a second. */
const BURST = 60;

/** The condition, on a row of `tenants`, that it may send one now. */
export const HAS_ROOM = `challenges_spent_until <= now() + interval '${BURST - 1} seconds'`;

const TAKE = `
  update tenants set challenges_spent_until = greatest(challenges_spent_until, now()) + interval '1 second'
  where key = $1 and ${HAS_ROOM} returning key`;

/** Limits the requests that a tenant can have sent on demand, so that nobody can flood a stranger through us. */
@Injectable()
export class ChallengeLimit {
  constructor(private readonly database: Database) {}

  async allows(tenant: TenantKey): Promise<boolean> {
    return (await this.database.query(TAKE, [tenant])).length > 0;
  }

  async require(tenant: TenantKey): Promise<void> {
    if (await this.allows(tenant)) return;
    const detail = `A tenant can send ${BURST} challenges or tests at once, and then one a second.`;
    throw new Problem(429, 'rate_limited', detail, { retryAfterSeconds: 1 });
  }
}
