import { connect } from 'node:net';
import pg from 'pg';
import type { Answer } from '../support/api.js';
import { ADMIN_KEY, type Installation, type Server } from '../support/hookwright.js';
import { startReceiver } from '../support/receiver.js';
import { until } from '../support/until.js';

export const eventOf = (tenant_id: string, event_id?: string, data: unknown = {}) => ({
  tenant_id,
  event_id,
  event_type: 'task.created',
  data,
});

export const startRole = (installation: Installation, role: 'api' | 'worker', settings = {}) =>
  installation.serve(settings, '--role', role);

export const untilQueue = ({ url }: Server, state: 'up' | 'down') =>
  until(`the queue to be ${state}`, async () => ((await (await fetch(`${url}/readyz`)).json()) as any).queue === state);

export const untilDrained = ({ database }: Installation, ms?: number) =>
  until('nothing to be pending', async () => !(await database.query('select from pending limit 1')).length, ms);

export async function timed<T>(work: Promise<T>) {
  const start = performance.now();
  return { result: await work, ms: performance.now() - start };
}

export function expectRefusal({ status, headers }: Answer, statuses = [503]) {
  expect(statuses).toContain(status);
  expect(Number(headers.get('retry-after'))).toBeGreaterThanOrEqual(1);
}

/** A receiver that answers nothing until it is released. */
export async function startHoldingReceiver() {
  let release!: () => void;
  const released = new Promise<number>((resolve) => (release = () => resolve(200)));
  return Object.assign(await startReceiver(() => released), { release });
}

/** A connection for a client that behaves as no HTTP library would. It reads nothing unless it is told to. */
export const rawConnection = ({ url }: Server) => connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});

export const requestHead = (method: string, path: string, length = 0, key = ADMIN_KEY) =>
  `${method} /api/v1${path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer ${key}\r\nContent-Length: ${length}\r\n\r\n`;

/** Runs `work` while another session holds what `statement` locks. */
export async function whileLocked<T>({ database }: Installation, statement: string, work: () => Promise<T>) {
  const client = new pg.Client(database.url);
  await client.connect();
  try {
    await client.query(`begin; ${statement}`);
    return await work();
  } finally {
    await client.end();
  }
}

export const untilBlocked = ({ database }: Installation) =>
  until(
    'a statement to wait for a lock',
    async () => (await database.query('select from pg_locks where not granted')).length,
  );
