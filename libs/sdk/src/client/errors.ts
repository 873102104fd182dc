import type { Schemas } from './types.js';

type Problem = Schemas['ProblemDto'];

interface Details {
  status?: number;
  problem?: Problem;
  retryAfterMs?: number;
  cause?: unknown;
}

/** A refusal by the server, or a failure to get its answer. */
export class HookwrightError extends Error {
  override readonly name = 'HookwrightError';
  /** Absent if no answer came. */
  readonly status?: number;
  /** The answer's body, if it was Hookwright's. */
  readonly problem?: Problem;
  /** The fields at fault. */
  readonly errors: Schemas['FieldErrorDto'][];
  readonly retryAfterMs?: number;

  /** `code` is the API's, or else `unreachable`, `timeout` or `unexpected_answer`. */
  constructor(
    readonly code: string,
    message: string,
    { status, problem, retryAfterMs, cause }: Details = {},
  ) {
    super(message, cause === undefined ? undefined : { cause });
    this.status = status;
    this.problem = problem;
    this.errors = problem?.errors ?? [];
    this.retryAfterMs = retryAfterMs;
  }

  /** Whether the same request may succeed later. */
  get isTransient(): boolean {
    return this.status === undefined || this.status === 408 || this.status === 429 || this.status >= 500;
  }
}

function problemIn(text: string): Problem | undefined {
  try {
    const problem = JSON.parse(text) as Problem;
    return typeof problem.code === 'string' && typeof problem.title === 'string' ? problem : undefined;
  } catch {
    return undefined;
  }
}

function retryAfterOf(headers: Headers): number | undefined {
  const value = headers.get('retry-after') ?? '';
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return ms >= 0 ? ms : undefined;
}

export const unexpectedAnswer = (details: Details): HookwrightError =>
  new HookwrightError(
    'unexpected_answer',
    `The answer (${details.status}) is not Hookwright's. Check the server's URL, and any proxy in front of it.`,
    details,
  );

export function refusalOf({ status, headers }: Response, text: string): HookwrightError {
  const problem = problemIn(text);
  const details = { status, problem, retryAfterMs: retryAfterOf(headers) };
  if (!problem) return unexpectedAnswer(details);
  const message = status === 401 ? 'The API key is missing, unknown, expired or revoked.' : problem.detail;
  return new HookwrightError(problem.code, message ?? problem.title, details);
}

export function unreachable(url: string, cause: unknown): HookwrightError {
  // Node.js says only "fetch failed", and keeps the reason one level down.
  const reason = ((cause as Error).cause ?? cause) as Error & { code?: string };
  return new HookwrightError('unreachable', `Could not reach ${url}: ${reason.message || reason.code}`, { cause });
}
