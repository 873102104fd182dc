export { QueueModule } from './queue.module.js';
export { WakeUps, type WakeUpListener } from './wake-ups.js';
