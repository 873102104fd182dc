import { getRequestListener } from '@hono/node-server';
import { expressHandler, fastifyPlugin, fetchHandler, mountOnNest, RawJson, type Receiver } from '@hookwright/sdk';
import { Body, Controller, Module, Post } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import express from 'express';
import Fastify from 'fastify';
import { Hono } from 'hono';
import { freePort } from '../support/processes.js';
import { until } from '../support/until.js';
import {
  answerOf,
  atEnd,
  AWKWARD_JSON,
  listen,
  poolOf,
  SECRET,
  signedEvent,
  signedHeaders,
  startKit,
  useServer,
} from './rig.js';

const rig = useServer();
let database: ReturnType<typeof poolOf>;

beforeAll(async () => {
  database = poolOf((await rig.installation.postgres.createDatabase()).url);
});

@Controller()
class EchoController {
  @Post('echo') echo(@Body() body: any) {
    return body.word;
  }
}

@Module({ controllers: [EchoController] })
class AppModule {}

async function nestOn(adapter: any, receiver: Receiver) {
  const app = await NestFactory.create(AppModule, adapter, { logger: false, abortOnError: false });
  mountOnNest(app, '/webhooks', receiver);
  await app.listen(await freePort(), '127.0.0.1');
  atEnd(() => app.close());
  return app.getUrl();
}

const listenWith = (app: Hono) => listen(getRequestListener(app.fetch, { overrideGlobalObjects: false }));

/** Each serves the receiver at /webhooks, beside an ordinary JSON route. */
const FRAMEWORKS = {
  Express: (receiver: Receiver) =>
    listen(
      express()
        .post('/webhooks', expressHandler(receiver))
        .use(express.json())
        .post('/echo', (request, response) => response.send(request.body.word)),
    ),
  async Fastify(receiver: Receiver) {
    const app = Fastify().post('/echo', async (request: any) => request.body.word);
    app.register(fastifyPlugin(receiver), { prefix: '/webhooks' });
    atEnd(() => app.close());
    return app.listen({ port: await freePort(), host: '127.0.0.1' });
  },
  'NestJS on Express': (receiver: Receiver) => nestOn(new ExpressAdapter(), receiver),
  'NestJS on Fastify': (receiver: Receiver) => nestOn(new FastifyAdapter(), receiver),
  'Hono, by Fetch': (receiver: Receiver) =>
    listenWith(
      new Hono()
        .post('/webhooks', ({ req }) => fetchHandler(receiver)(req.raw))
        .post('/echo', async ({ req, text }) => text((await req.json()).word)),
    ),
};

// Not concurrent: Express loads its decoders on first use, which Jest forbids once any test has ended.
describe.each(Object.entries(FRAMEWORKS))('%s', (_, serve) => {
  test('answers the challenge, and handles real deliveries up to the largest', async () => {
    const { tenant, receiver, handled } = await startKit(database);
    const url = await serve(receiver);
    const { id } = await rig.api.subscribe(tenant, `${url}/webhooks`, { secret: SECRET, skip_verification: false });
    await rig.api.untilHas(`/webhook-subscriptions/${id}`, { status: 'active' });

    const event = { tenant_id: tenant, event_type: 'order.paid' };
    const { event_id } = await rig.client.publish({ ...event, data: new RawJson(AWKWARD_JSON) });
    await until('the event', () => handled.length);
    expect(handled).toMatchObject([
      { ...event, event_id, data: { n: 'Zoë 😀' }, body: expect.stringContaining(AWKWARD_JSON) },
    ]);

    const data = 'x'.repeat(2 ** 20 - JSON.stringify({ ...event, data: '' }).length);
    await rig.client.publish({ ...event, data });
    expect((await until('the largest event', () => handled[1])).data).toHaveLength(data.length);
    const echo = { method: 'POST', body: '{"word":"parsed"}', headers: { 'content-type': 'application/json' } };
    expect((await answerOf(`${url}/echo`, echo))[1]).toBe('parsed');
  });

  test('gives a bare 401 to whatever is not freshly signed', async () => {
    const { receiver, rows } = await startKit(database);
    const url = `${await serve(receiver)}/webhooks`;
    const challenge = '{"type":"endpoint.verification","challenge":"abc"}';
    const refused = [
      { method: 'POST' },
      { ...signedEvent(), headers: {} },
      { ...signedEvent(), body: '{not json' },
      signedEvent({}, { secret: 'some other secret' }),
      signedEvent({}, { age: 400 }),
      { method: 'POST', body: challenge, headers: signedHeaders('chl_1', challenge, { secret: 'some other secret' }) },
    ];
    for (const request of refused) expect(await answerOf(url, request)).toEqual([401, '']);
    expect(await rows()).toEqual([]);
  });
});

test('a body parser in front gives a 500, and the log says how to mend it', async () => {
  const { receiver, logger } = await startKit(database);
  const urls = [
    await listen(express().use(express.json()).post('/', expressHandler(receiver))),
    await listenWith(new Hono().post('/', async ({ req }) => (await req.json(), fetchHandler(receiver)(req.raw)))),
  ];
  for (const url of urls) expect(await answerOf(url, signedEvent())).toEqual([500, '']);
  expect(logger.matching(/already parsed.*before express\.json\(\).*request\.json\(\)/)).toHaveLength(2);
});

test('express.raw() in front is fine, and a body over the limit gets a 413', async () => {
  const { receiver, url } = await startKit(database);
  const behindRaw = await listen(express().post('/', express.raw({ type: '*/*' }), expressHandler(receiver)));
  expect(await answerOf(behindRaw, signedEvent())).toEqual([200, '']);
  expect(await answerOf(url, signedEvent({ data: 'x'.repeat(2 ** 21) }))).toEqual([413, '']);
});
