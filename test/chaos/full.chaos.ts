import { BACKENDS, cleanUp, type Backend } from '../support/hookwright.js';
import { drawFaults } from './faults.js';
import { runChaos, SEED } from './run.js';

const backend = (process.env.CHAOS_BACKEND ?? 'redis') as Backend;
const events = Number(process.env.CHAOS_EVENTS ?? 101_000);
const faults = Number(process.env.CHAOS_FAULTS ?? 52);
const eventsPerSecond = 320;

afterEach(cleanUp);

test(
  `${faults} faults under ${events} events break no guarantee`,
  async () => {
    expect(BACKENDS).toContain(backend);
    expect(await runChaos({ backend, kinds: drawFaults(SEED, backend, faults), events, eventsPerSecond })).toEqual([]);
  },
  120_000 + 20_000 * faults + (1000 * events) / eventsPerSecond,
);
