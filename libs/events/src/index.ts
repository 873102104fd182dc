export { shapesOf } from './envelope.js';
export { generateEventId } from './event-ids.js';
export { EventsModule } from './events.module.js';
export * from './events.view.js';
export { Messages, messageOf, type Shape } from './messages.js';
export { Publisher } from './publisher.js';
export * from './read-events.js';
export { planDelivery, routeOf, type RoutedEvent } from './routes.js';
export { MOST_EVENTS_PER_STATEMENT } from './sql/store-events.js';
