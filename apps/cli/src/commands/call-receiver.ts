import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';

/** A subscription's default `timeout_seconds`. */
export const DEADLINE_SECONDS = 15;
const MOST_ANSWER_BYTES = 4096;

export interface Reply {
  /** Absent if there was no answer; `error` then says why. */
  status?: number;
  error?: string;
  timedOut?: boolean;
  headers: IncomingMessage['headers'];
  /** The start of the body. */
  text: string;
  ms: number;
}

export const isSuccess = ({ status = 0 }: Reply): boolean => status >= 200 && status < 300;

async function startOf(response: IncomingMessage): Promise<string> {
  let body = Buffer.alloc(0);
  try {
    for await (const chunk of response) {
      body = Buffer.concat([body, chunk as Buffer]);
      if (body.length >= MOST_ANSWER_BYTES) break;
    }
  } catch {
    // As for a real delivery, the status counts even if the body breaks off.
  }
  return body.toString('utf8', 0, MOST_ANSWER_BYTES);
}

/** Posts a body, or gets the URL if there is none, as the server would: one deadline, and no redirects. */
export async function callReceiver(
  url: URL,
  { headers, body, signal }: { headers?: Record<string, string>; body?: Buffer; signal?: AbortSignal } = {},
): Promise<Reply> {
  const started = performance.now();
  const elapsed = (): number => Math.round(performance.now() - started);
  const request = (url.protocol === 'https:' ? https : http).request(url, {
    method: body ? 'POST' : 'GET',
    headers,
    signal,
    agent: false,
  });
  let timedOut = false;
  const deadline = setTimeout(() => {
    timedOut = true;
    request.destroy(new Error(`no answer within ${DEADLINE_SECONDS} s`));
  }, DEADLINE_SECONDS * 1000);
  // An error after the answer has begun must not end the process.
  request.on('error', () => {});
  try {
    const [response] = (await once(request.end(body), 'response')) as [IncomingMessage];
    return { status: response.statusCode, headers: response.headers, text: await startOf(response), ms: elapsed() };
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    return { error: message.trim() || code, timedOut, headers: {}, text: '', ms: elapsed() };
  } finally {
    clearTimeout(deadline);
  }
}
