import type { Logger } from '@hookwright/common';
import type { Courier } from '../courier.js';
import type { Endpoints } from '../endpoints.js';
import type { LaneLedger } from '../lane-ledger.js';
import type { Membership } from '../membership.js';
import type { Recorder } from '../recorder.js';
import type { Slots } from './slots.js';
import type { Turns } from './turns.js';

/** What all the lanes of a worker share. */
export interface LaneServices {
  ledger: LaneLedger;
  endpoints: Endpoints;
  courier: Courier;
  recorder: Recorder;
  membership: Membership;
  slots: Slots;
  turns: Turns;
  logger: Logger;
}
