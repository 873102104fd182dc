import { cleanUp, type Backend } from '../support/hookwright.js';
import { kindsNamed } from './faults.js';
import { shuffled } from './random.js';
import { runChaos, SEED } from './run.js';

afterEach(cleanUp);

test.each<[Backend, string[]]>([
  ['redis', ['kill a worker', 'SIGTERM a worker', 'freeze PostgreSQL', 'empty Redis', 'stop Redis', 'fill Redis']],
  ['postgres', ['freeze a worker', 'SIGTERM a worker', 'kill an API node', 'crash PostgreSQL', 'cut connections']],
])(
  'a short run of chaos with the queue on %s breaks no guarantee',
  async (backend, names) => {
    const kinds = shuffled(kindsNamed(...names), SEED);
    expect(await runChaos({ backend, kinds, events: 3000, eventsPerSecond: 120 })).toEqual([]);
  },
  240_000,
);
