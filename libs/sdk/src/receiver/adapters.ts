// The frameworks' types are spelled out as far as they are used, so that the package depends on none of them.
import { messageOf } from '../logger.js';
import { ParsedBodyError, type RequestHeaders } from '../verifier.js';
import type { Answer, Receiver } from './receiver.js';

/** An event of 1 MiB with its envelope is just over the frameworks' own limits. */
const MOST_BODY_BYTES = 2 * 1024 * 1024;
const HEADERS = { 'content-type': 'text/plain; charset=utf-8' };

type RawBody = Parameters<Receiver['receive']>[0];

interface NodeRequest extends AsyncIterable<Uint8Array> {
  headers: RequestHeaders;
  readableEnded: boolean;
  body?: unknown;
  rawBody?: unknown;
}

interface NodeResponse {
  writeHead(status: number, headers: Record<string, string>): { end(body?: string): unknown };
}

interface FastifyReply {
  code(status: number): { headers(headers: Record<string, string>): { send(body?: string): unknown } };
}

interface FastifyScope {
  removeAllContentTypeParsers(): void;
  addContentTypeParser(
    type: string,
    options: object,
    parse: (request: unknown, body: unknown) => Promise<unknown>,
  ): void;
  post(
    path: string,
    options: object,
    handle: (request: { body?: RawBody; headers: RequestHeaders }, reply: FastifyReply) => unknown,
  ): void;
}

interface NestApplication {
  getHttpAdapter(): { getType(): string; getInstance(): unknown };
}

/** Gives nothing for a body over the limit. Its rest is read and dropped, since hanging up would hide the answer. */
async function read(stream: AsyncIterable<Uint8Array> | Uint8Array[]): Promise<RawBody | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) if ((size += chunk.length) <= MOST_BODY_BYTES) chunks.push(chunk);
  return size > MOST_BODY_BYTES ? undefined : Buffer.concat(chunks);
}

/** Never throws, and never tells a stranger the cause: that goes to the log. */
async function answer(
  receiver: Receiver,
  headers: RequestHeaders,
  getBody: () => RawBody | Promise<RawBody | undefined>,
): Promise<Answer> {
  try {
    const body = await getBody();
    return body === undefined ? { status: 413 } : await receiver.receive(body, headers);
  } catch (error) {
    receiver.logger.error(`A webhook request failed: ${messageOf(error)}`);
    return { status: 500 };
  }
}

/** `app.post('/webhooks', expressHandler(receiver))`. It is also a listener for `node:http`. */
export function expressHandler(receiver: Receiver): (request: NodeRequest, response: NodeResponse) => Promise<void> {
  return async (request, response) => {
    const { status, body } = await answer(receiver, request.headers, () =>
      request.readableEnded ? ((request.rawBody ?? request.body ?? null) as RawBody) : read(request),
    );
    response.writeHead(status, HEADERS).end(body);
  };
}

/** `app.register(fastifyPlugin(receiver), { prefix: '/webhooks' })`. Other routes keep their JSON parser. */
export function fastifyPlugin(receiver: Receiver): (scope: unknown) => Promise<void> {
  return (instance) => {
    const scope = instance as FastifyScope;
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body) => Promise.resolve(body));
    scope.post('/', { bodyLimit: MOST_BODY_BYTES }, async (request, reply) => {
      const { status, body } = await answer(receiver, request.headers, () => request.body ?? '');
      return reply.code(status).headers(HEADERS).send(body);
    });
    return Promise.resolve();
  };
}

/** Call it before `app.listen()`. The route then comes before Nest's body parser and its size limit, on either platform. */
export function mountOnNest(app: NestApplication, path: string, receiver: Receiver): void {
  const adapter = app.getHttpAdapter();
  const server = adapter.getInstance() as Record<'post' | 'register', (...values: unknown[]) => unknown>;
  if (adapter.getType() === 'fastify') server.register(fastifyPlugin(receiver), { prefix: path });
  else server.post(path, expressHandler(receiver));
}

/** For whatever takes a `Request` and gives a `Response`. */
export function fetchHandler(receiver: Receiver): (request: Request) => Promise<Response> {
  return async (request) => {
    const { status, body } = await answer(receiver, request.headers, () => {
      if (request.bodyUsed) throw new ParsedBodyError();
      return read(request.body ?? []);
    });
    return new Response(body, { status, headers: HEADERS });
  };
}
