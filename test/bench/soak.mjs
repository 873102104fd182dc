import { setTimeout as sleep } from 'node:timers/promises';
import { range, withRig } from './rig.mjs';
import { connect } from './yardstick/wire.mjs';
import { sampleData } from './yardstick/workloads.mjs';

const TENANTS = 100;
const MOST_BACKLOG = 5000;

/** The `single` workload at full speed, with retention deleting as fast as it is published. One row a minute. */
export const soak = ({ minutes }) =>
  withRig(
    async (rig) => {
      for (const n of range(TENANTS)) await rig.subscribe(`t${n}`);
      const samples = range(200).map((variant) => sampleData(variant));
      let published = 0;
      let running = true;
      const publishers = range(64).map(async () => {
        const connection = await connect(rig.server.port);
        while (running) {
          if (published - rig.received > MOST_BACKLOG) await sleep(20);
          const event = `{"tenant_id":"t${++published % TENANTS}","event_type":"order.paid","data":${samples[published % 200]}}`;
          const status = await connection.post('/api/v1/events', event);
          if (status !== 202) throw new Error(`publishing gave ${status}`);
        }
        connection.close();
      });
      const rows = [];
      for (const minute of range(minutes)) {
        const before = rig.received;
        await sleep(60_000);
        const [databaseMB, oldestSeconds] = rig.postgres
          .sql(`select pg_database_size(current_database()) >> 20, (key_at(now()) - min(key) >> 20) / 1000 from events`)
          .split('|')
          .map(Number);
        const residentMB = rig.server.residentMegabytes().join(' + ');
        rows.push({
          minute: minute + 1,
          perSecond: Math.round((rig.received - before) / 60),
          residentMB,
          databaseMB,
          oldestSeconds,
        });
        console.error(JSON.stringify(rows.at(-1)));
      }
      running = false;
      await Promise.all(publishers);
      return rows;
    },
    { HOOKWRIGHT_RETENTION: '1m' },
  );
