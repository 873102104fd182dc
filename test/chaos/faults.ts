import { setTimeout as sleep } from 'node:timers/promises';
import type { Backend, Server } from '../support/hookwright.js';
import type { Service } from '../support/processes.js';
import type { Fleet } from './fleet.js';
import { shuffled } from './random.js';

interface Scene {
  fleet: Fleet;
  api: Server;
  worker: Server;
  /** How long a fault lasts that has no length of its own. */
  ms: number;
}

export interface FaultKind {
  name: string;
  /** Resolves when the fault is over. It gives the processes that it ended, which are then started again. */
  inflict(scene: Scene): Promise<Service[] | void>;
  mayRepeat?: true;
  delaysRequests?: true;
  needsRedis?: true;
}

/** Long enough for a peer to take the lanes over. */
const PAST_THE_LEASE_MS = 8000;

async function freeze(service: Service, ms: number) {
  service.freeze();
  await sleep(ms);
  service.thaw();
}

async function kill(...services: Service[]) {
  await Promise.all(services.map((service) => service.kill()));
  return services;
}

async function terminate(server: Server) {
  expect(await server.stop()).toBe(0);
  return [server];
}

async function crash(service: Service, ms: number) {
  await service.kill();
  await sleep(ms);
  await service.start();
}

const KINDS: FaultKind[] = [
  { name: 'kill a worker', mayRepeat: true, inflict: ({ worker }) => kill(worker) },
  { name: 'kill every worker', mayRepeat: true, inflict: ({ fleet }) => kill(...fleet.workers) },
  { name: 'SIGTERM a worker', inflict: ({ worker }) => terminate(worker) },
  {
    name: 'freeze a worker',
    mayRepeat: true,
    delaysRequests: true,
    inflict: ({ worker }) => freeze(worker, PAST_THE_LEASE_MS),
  },
  { name: 'kill an API node', inflict: ({ api }) => kill(api) },
  { name: 'SIGTERM an API node', inflict: ({ api }) => terminate(api) },
  { name: 'freeze an API node', inflict: ({ api, ms }) => freeze(api, ms) },
  { name: 'crash PostgreSQL', mayRepeat: true, inflict: ({ fleet, ms }) => crash(fleet.installation.postgres, ms) },
  {
    name: 'freeze PostgreSQL',
    mayRepeat: true,
    inflict: ({ fleet, ms }) => freeze(fleet.installation.postgres, 2.5 * ms),
  },
  {
    name: 'cut connections',
    async inflict({ fleet: { installation }, ms }) {
      for (const end = Date.now() + ms / 2; Date.now() < end; await sleep(200)) {
        await installation.database.query(
          `select pg_terminate_backend(pid) from pg_stat_activity where application_name <> '' and datname = current_database()`,
        );
        await installation.redis?.command('CLIENT', 'KILL', 'TYPE', 'normal');
      }
    },
  },
  {
    name: 'empty Redis',
    needsRedis: true,
    inflict: async ({ fleet }) => void (await fleet.installation.redis!.command('FLUSHALL')),
  },
  { name: 'stop Redis', needsRedis: true, inflict: ({ fleet, ms }) => crash(fleet.installation.redis!, ms) },
  {
    name: 'fill Redis',
    needsRedis: true,
    async inflict({ fleet: { installation }, ms }) {
      const redis = installation.redis!;
      await redis.command('CONFIG', 'SET', 'maxmemory', 1);
      await expect(redis.command('SET', 'one', 'more')).rejects.toThrow('OOM');
      await sleep(ms);
      await redis.command('CONFIG', 'SET', 'maxmemory', 0);
    },
  },
];

export const kindsNamed = (...names: string[]) => names.map((name) => KINDS.find((kind) => kind.name === name)!);

/** Every kind that the backend has, over and over, each round in another order. */
export function drawFaults(seed: number, backend: Backend, count: number) {
  const kinds = KINDS.filter(({ needsRedis }) => !needsRedis || backend === 'redis');
  const rounds = Array.from({ length: Math.ceil(count / kinds.length) }, (_, round) => shuffled(kinds, seed, round));
  return rounds.flat().slice(0, count);
}
