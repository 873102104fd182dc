import type { Dispatcher } from 'undici';
import type { ConnectionPool } from './connection-pool.js';
import type { Connection, ResponseHandler } from './connection.js';
import { codeOf, describeFailure, SHUTTING_DOWN, timeoutError } from './failures.js';
import type { Answer, SendError, SendLimits } from './types.js';

// The status has decided the outcome, so a slow body is worth only a short hold on the sender's slot.
const BODY_PATIENCE_MS = 1_000;

type Controller = Dispatcher.DispatchController;
type ParsedHeaders = Record<string, string | string[] | undefined>;

/** Follows one request to its one answer, and then gives the connection back. */
export class Exchange implements ResponseHandler {
  private readonly deadline: NodeJS.Timeout;
  private bodyDeadline: NodeJS.Timeout | undefined;
  private status: number | null = null;
  private headers: Record<string, string> = {};
  private chunks: Buffer[] = [];
  private bodyBytes = 0;
  private isSettled = false;

  constructor(
    private readonly pool: ConnectionPool,
    private readonly connection: Connection,
    private readonly limits: SendLimits,
    private readonly resolve: (answer: Answer) => void,
  ) {
    this.deadline = setTimeout(() => {
      this.abandon(timeoutError(connection.stage, connection.route.host, limits.timeoutMs));
    }, limits.timeoutMs);
  }

  get awaitsStatus(): boolean {
    return this.status === null;
  }

  onRequestStart(): void {
    this.connection.noteWriting();
  }

  onResponseStart(_: Controller, status: number, headers: ParsedHeaders): void {
    if (status < 200) return;
    this.status = status;
    this.headers = joinRepeats(headers);
    // Most bodies come in the same read, and then need no timer.
    process.nextTick(() => {
      if (!this.isSettled) this.bodyDeadline = setTimeout(() => this.abandon(null), BODY_PATIENCE_MS);
    });
  }

  onResponseData(_: Controller, chunk: Buffer): void {
    if (this.bodyBytes > this.limits.maxBodyBytes) return;
    this.chunks.push(chunk);
    this.bodyBytes += chunk.length;
    // Deferred: if the end of the body has been read already, the connection can still be kept.
    if (this.bodyBytes > this.limits.maxBodyBytes) queueMicrotask(() => this.abandon(null));
  }

  onResponseEnd(): void {
    if (this.settle(null)) this.connection.whenWritten(() => this.pool.keep(this.connection));
  }

  onResponseError(_: Controller, error: Error): void {
    const { stage, route } = this.connection;
    if (codeOf(error) === 'UND_ERR_DESTROYED') this.abandon(SHUTTING_DOWN);
    else if (!this.connection.postAgainIfUnwritten()) this.abandon(describeFailure(error, stage, route));
  }

  private abandon(error: SendError | null): void {
    // Deferred, because undici may be in the middle of changing the client's queue.
    if (this.settle(error)) queueMicrotask(() => this.pool.discard(this.connection));
  }

  /** False if the answer has been given already. */
  private settle(error: SendError | null): boolean {
    if (this.isSettled) return false;
    this.isSettled = true;
    clearTimeout(this.deadline);
    clearTimeout(this.bodyDeadline);
    this.resolve({
      address: this.connection.address,
      status: this.status,
      headers: this.headers,
      body: Buffer.concat(this.chunks, Math.min(this.bodyBytes, this.limits.maxBodyBytes)),
      error: this.awaitsStatus ? error : null,
    });
    this.chunks = [];
    return true;
  }
}

function joinRepeats(headers: ParsedHeaders): Record<string, string> {
  for (const name in headers) {
    const value = headers[name];
    if (Array.isArray(value)) headers[name] = value.join(', ');
  }
  return headers as Record<string, string>;
}
