import { MINUTE, Problem, type Logger } from '@hookwright/common';
import { MOST_EVENT_BYTES } from '@hookwright/events';
import { RejectedEvents } from '@hookwright/history';
import type { DynamicModule, LoggerService } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply, RouteOptions } from 'fastify';
import { STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import { PRIVATE_HEADERS } from '../console/browser-rules.js';
import { InputPipe } from '../input/input.pipe.js';
import { Admission } from './admission.js';
import { Gate } from './gate.js';
import { problemBody, ProblemFilter } from './problems.js';
import { API } from './route.js';

/** Longer than the 60 s for which load balancers keep an idle connection, so that they close it first. */
const KEEP_ALIVE_MS = 2 * MINUTE;

/** Nest's own start-up chatter is of no use to an operator. */
const nestLoggerOf = (logger: Logger): LoggerService => ({
  log: (message) => logger.debug(String(message)),
  warn: (message) => logger.warn(String(message)),
  error: (message) => logger.error(String(message)),
});

/** For what is not even HTTP, and so never becomes a request. */
function refuseConnection(error: Error & { code?: string }, socket: Socket): void {
  const status = error.code === 'HPE_HEADER_OVERFLOW' ? 431 : error.code === 'ERR_HTTP_REQUEST_TIMEOUT' ? 408 : 400;
  const body = problemBody(new Problem(status, 'malformed', `The request could not be read: ${error.message}`));
  const headers = `Content-Type: application/problem+json\r\nContent-Length: ${Buffer.byteLength(body)}\r\nConnection: close`;
  if (socket.writable) socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`);
  socket.destroy();
}

/** Puts the gate and the admission in front of a route, as its `@Route` asks. */
function guard(route: RouteOptions, gate: Gate, admission: Admission): void {
  const { roles, bodyLimit = MOST_EVENT_BYTES } = route.config ?? {};
  if (!roles && route.url.startsWith(`/${API}`)) throw new Error(`${route.url} does not say who may call it`);
  const isPrivate = Array.isArray(roles) && !route.config?.publishes;
  route.bodyLimit = bodyLimit;
  route.onRequest = (request, reply, done) => {
    if (isPrivate) reply.headers(PRIVATE_HEADERS);
    const enter = (): void => {
      if (request.caller) admission.enter(request, reply, bodyLimit);
    };
    const checking = gate.check(request, roles);
    if (checking) return void checking.then(enter).then(() => done(), done);
    enter();
    done();
  };
}

export async function createHttpApp(root: DynamicModule, logger: Logger): Promise<NestFastifyApplication> {
  const problems = new ProblemFilter(logger, ({ caller, routeOptions, body }, problem): void => {
    if (caller && routeOptions.config.publishes)
      app.get(RejectedEvents).note(caller, body as Buffer | undefined, problem);
  });
  const adapter = new FastifyAdapter({
    skipMiddie: true,
    keepAliveTimeout: KEEP_ALIVE_MS,
    requestTimeout: MINUTE,
    // Requests have been drained by then. Without this, one half-read answer would keep the process alive.
    forceCloseConnections: true,
    return503OnClosing: false,
    routerOptions: { maxParamLength: 2048, ignoreTrailingSlash: true },
    frameworkErrors: (error: Error, _: unknown, reply: FastifyReply) => problems.answer(error, reply),
    clientErrorHandler: refuseConnection,
  });
  const app: NestFastifyApplication = await NestFactory.create<NestFastifyApplication>(root, adapter, {
    bodyParser: false,
    abortOnError: false,
    logger: nestLoggerOf(logger),
  });
  const fastify: FastifyInstance = adapter.getInstance();
  fastify.decorateRequest('caller', null);
  fastify.addHook('onRoute', (route) => guard(route, app.get(Gate), app.get(Admission)));
  // Every body is taken as bytes, whatever type it claims: `curl -d` calls JSON a form.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
  return app.useGlobalFilters(problems).useGlobalPipes(new InputPipe());
}
