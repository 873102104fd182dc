import { Client, expressHandler, HmacSigner, Receiver, type ReceiverOptions } from '@hookwright/sdk';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import pg from 'pg';
import { ADMIN_KEY, cleanUp, install, type Installation, newTenant, type Server } from '../support/hookwright.js';
import { freePort } from '../support/processes.js';

/** Would not survive being parsed and written again. */
export const AWKWARD_JSON = '{"z":1, "10":2,"id":9007199254740993,"p":1.10,"a":"x\\u0000y\\ud800$&","n":"Zoë 😀"}';
export const SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;

const endings: (() => unknown)[] = [];
export const atEnd = (ending: () => unknown) => void endings.push(ending);

/** One server for the whole spec file. */
export function useServer() {
  const rig = {} as { installation: Installation; server: Server; api: Server['api']; client: Client };
  beforeAll(async () => {
    rig.installation = await install();
    rig.server = await rig.installation.serve();
    rig.api = rig.server.api;
    rig.client = new Client({ url: rig.server.url, key: ADMIN_KEY });
  });
  afterAll(async () => {
    for (const ending of endings.reverse()) await ending();
    await cleanUp();
  });
  return rig;
}

export function poolOf(url: string) {
  const pool = new pg.Pool({ connectionString: url }).on('error', () => {});
  atEnd(() => pool.end());
  return pool;
}

export function recordingLogger() {
  const lines: string[] = [];
  const write = (line: string) => void lines.push(line);
  return {
    info: write,
    warn: write,
    error: write,
    matching: (pattern: RegExp) => lines.filter((line) => pattern.test(line)),
  };
}

export async function listen(listener: RequestListener) {
  const port = await freePort();
  const server = createServer(listener);
  await once(server.listen(port, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${port}`;
}

/** A started receiver, named after a new tenant. Unless `options` have handlers, it notes each event in `handled`. */
export async function startKit(database: ReceiverOptions['database'], options: Partial<ReceiverOptions> = {}) {
  const tenant = options.name ?? newTenant();
  const logger = recordingLogger();
  const handled: any[] = [];
  const handlers = { '*': (event: unknown) => handled.push(event) };
  const receiver = new Receiver({ database, name: tenant, secrets: SECRET, logger, handlers, ...options });
  await receiver.start();
  atEnd(() => receiver.stop());
  const rows = async (): Promise<any[]> =>
    (await database.query('select * from hookwright_inbox where receiver = $1 order by id', [tenant])).rows;
  return { tenant, receiver, logger, handled, rows, url: await listen(expressHandler(receiver)) };
}

export function signedHeaders(id: string, body: string, { secret = SECRET, age = 0 } = {}) {
  const timestamp = String(Math.floor(Date.now() / 1000) - age);
  return {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': new HmacSigner(secret).standard({ id, timestamp, body: Buffer.from(body) }),
  };
}

/** A request as Hookwright would make it, for what a real server cannot be made to send. */
export function signedEvent(fields: object = {}, signing?: Parameters<typeof signedHeaders>[2]) {
  const event = { event_id: 'evt_1', event_type: 'order.paid', tenant_id: 'acme', data: {}, ...fields };
  const body = JSON.stringify(event);
  return { method: 'POST', body, headers: signedHeaders(event.event_id, body, signing) };
}

export async function answerOf(url: string, request: RequestInit) {
  const response = await fetch(url, request);
  return [response.status, await response.text()];
}
