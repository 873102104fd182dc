import { Batcher, Logger, SECOND } from '@hookwright/common';
import { Database, isDataError } from '@hookwright/database';
import { Injectable } from '@nestjs/common';
import { setTimeout as sleep } from 'node:timers/promises';
import { Membership } from './membership.js';
import { countOutcome } from './metrics.js';
import type { Outcome } from './outcome.js';
import { RECORD_OUTCOMES } from './sql/record-outcomes.js';

/** Nobody waits for a record, and fewer, larger statements leave the database more time. */
const LINGER_MS = 15;
const RETRY_MS = SECOND / 4;

const withoutAnswer = (outcome: Outcome): Outcome => ({
  ...outcome,
  response_headers: undefined,
  response_body: undefined,
  error_message: outcome.error_code,
});

/** Writes tries and their consequences to the ledger. */
@Injectable()
export class Recorder {
  private readonly lingering = this.batcher(LINGER_MS);
  private readonly prompt = this.batcher(0);

  constructor(
    private readonly database: Database,
    private readonly membership: Membership,
    private readonly logger: Logger,
  ) {}

  /** Keeps at it through an outage: giving up would send the delivery again. Recording twice changes nothing. */
  async record(outcome: Outcome, somethingWaits: boolean): Promise<void> {
    countOutcome(outcome);
    const batcher = somethingWaits ? this.prompt : this.lingering;
    for (;;) {
      try {
        return await batcher.add(outcome);
      } catch (err) {
        if (isDataError(err)) {
          this.logger.error(
            { err },
            "an attempt could not be stored as it was, and is stored without the receiver's answer",
          );
          outcome = withoutAnswer(outcome);
        }
        await sleep(RETRY_MS);
      }
    }
  }

  private batcher(lingerMs: number): Batcher<Outcome> {
    return new Batcher({
      capacity: 1000,
      lingerMs,
      isItemFault: isDataError,
      run: async (outcomes) =>
        void (await this.database.run(RECORD_OUTCOMES, [JSON.stringify(outcomes), this.membership.id])),
    });
  }
}
