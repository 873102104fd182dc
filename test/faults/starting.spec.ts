import { BACKENDS, cleanUp, install } from '../support/hookwright.js';
import { startReceiver } from '../support/receiver.js';
import { startRole, untilDrained, untilQueue } from './helpers.js';

afterEach(cleanUp);

test.each(BACKENDS)(
  'three API nodes and three workers start at once on an empty database, with %s',
  async (backend) => {
    const installation = await install(backend);
    const servers = await Promise.all([0, 1, 2, 3, 4, 5].map((n) => startRole(installation, n < 3 ? 'api' : 'worker')));
    await Promise.all(servers.map((server) => untilQueue(server, 'up')));

    const receiver = await startReceiver();
    await servers[0].api.subscribe('acme', receiver.url);
    const ids = await Promise.all(servers.slice(0, 3).map(({ api }) => api.publishMany('acme', 20)));
    await untilDrained(installation);
    expect(receiver.requests.map(({ id }) => id).sort()).toEqual(ids.flat().sort());
    for (const { log } of servers) expect(log).not.toContain('"level":"error"');
  },
);
