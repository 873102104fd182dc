import { setTimeout as delay } from 'node:timers/promises';
import { allClosed, PATIENT, post, Rig, until } from '../test/rig.js';
import { ConnectionPool } from './connection-pool.js';
import { Dialer } from './dialer.js';
import { Exchange } from './exchange.js';
import type { Answer } from './types.js';

const rig = new Rig();

function createPool(maxIdle: number): ConnectionPool {
  const dialer = new Dialer({ allowNetworks: ['127.0.0.1/32'], dnsServers: [rig.dns.address] });
  return rig.own(new ConnectionPool(dialer, maxIdle));
}

function send(pool: ConnectionPool, origin: string): Promise<Answer> {
  const connection = pool.take({ origin, path: '/' });
  return new Promise((resolve) =>
    connection.post('/', [], Buffer.alloc(0), new Exchange(pool, connection, PATIENT, resolve)),
  );
}

describe('connections', () => {
  it('are as many as the requests in flight, and never mix up answers', async () => {
    const { origin, sockets } = await rig.http(({ url }, response) => response.end(url));
    const egress = rig.egress();
    const sendInTurn = async (_: unknown, lane: number): Promise<void> => {
      for (let i = 0; i < 10; i++)
        expect(String((await post(egress, `${origin}/${lane}/${i}`)).body)).toBe(`/${lane}/${i}`);
    };
    await Promise.all(Array.from({ length: 20 }, sendInTurn));
    expect(sockets).toHaveLength(20);
  });

  it('are kept after a body over the cap, if all of it has arrived', async () => {
    const { origin, sockets } = await rig.http((_, response) => response.end('0123456789'));
    const egress = rig.egress();
    for (let i = 0; i < 2; i++) expect(String((await post(egress, origin, { maxBodyBytes: 4 })).body)).toBe('0123');
    expect(sockets).toHaveLength(1);
  });

  it.each([
    ['says that it closes', 'connection: close\r\n\r\nok'],
    ['sends more than it stated', '\r\nok, and more'],
  ])('are replaced at once when the receiver %s', async (_, ending) => {
    const { origin, sockets } = await rig.raw((socket) =>
      socket.write(`HTTP/1.1 200 OK\r\ncontent-length: 2\r\n${ending}`),
    );
    const egress = rig.egress();
    for (let i = 0; i < 3; i++) expect(await post(egress, origin)).toMatchObject({ status: 200 });
    expect(sockets).toHaveLength(3);
  });

  it('cost no try if they were reset before the request was written', async () => {
    const { origin, sockets, requests } = await rig.http();
    const egress = rig.egress();
    await post(egress, origin);
    await delay(0);
    sockets[0]!.resetAndDestroy();
    expect(await post(egress, origin)).toMatchObject({ status: 200 });
    expect([sockets.length, requests.length]).toEqual([2, 2]);
  });

  it('carry no further request until a body that was answered early has gone out, whole', async () => {
    const { origin, sockets } = await rig.raw((socket) =>
      socket.pause().write('HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n'),
    );
    const egress = rig.egress();
    const body = Buffer.alloc(32 << 20);
    expect(await egress.post({ origin, path: '/' }, [], body, PATIENT)).toMatchObject({ status: 200 });
    expect(await post(egress, origin)).toMatchObject({ status: 200 });
    expect(sockets).toHaveLength(2);
    sockets[0]!.resume();
    await until(() => sockets[0]!.bytesRead > body.length);
  });

  it('are bounded while idle, the longest idle going first', async () => {
    const pool = createPool(2);
    const [first, second, third] = [await rig.http(), await rig.http(), await rig.http()];
    const discard = jest.spyOn(pool, 'discard');
    for (const { origin } of [first, second, first, third]) await send(pool, origin);
    expect(discard.mock.calls.map(([connection]) => connection.route.origin)).toEqual([second.origin]);
    await allClosed(second);
  });

  it('are forgotten when the receiver hangs up on them', async () => {
    const pool = createPool(2);
    const { origin, sockets } = await rig.http();
    await send(pool, origin);
    sockets[0]?.destroy();
    await until(() => pool['open'].size === 0);
    expect([pool['idle'].size, pool['idleByRoute'].size]).toEqual([0, 0]);
  });
});
