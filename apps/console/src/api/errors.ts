import { HookwrightError } from '@hookwright/sdk';

export const statusOf = (error: unknown): number | undefined =>
  error instanceof HookwrightError ? error.status : undefined;

export const isTransient = (error: unknown): boolean => error instanceof HookwrightError && error.isTransient;

export function messageOf(error: Error): string {
  const isUnreachable = error instanceof HookwrightError && error.code === 'unreachable';
  return isUnreachable ? 'The server could not be reached. Check your connection.' : error.message;
}
