export { DeliveryModule } from './delivery.module.js';
export { Dispatcher } from './dispatcher.js';
export { Membership } from './membership.js';
export { Requeuer } from './requeuer.js';
export { endPending } from './sql/end-pending.js';
export { LATENCY_BUCKET_RATIO } from './sql/record-outcomes.js';
export { TestEvents } from './test-events.js';
