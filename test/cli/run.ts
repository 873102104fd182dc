import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { ADMIN_KEY, BIN, envOf, type SettingsOfTest } from '../support/hookwright.js';
import { scratchDir } from '../support/processes.js';

export const settingsFor = (server: { url: string }): SettingsOfTest => ({ URL: server.url, API_KEY: ADMIN_KEY });

/** Starts the built command in an empty folder, and leaves its input open. */
export function launch(settings: SettingsOfTest, ...args: string[]) {
  const child = spawn(process.execPath, [BIN, ...args], { env: envOf(settings), cwd: scratchDir(), timeout: 55_000 });
  // It may stop before it has read everything.
  child.stdin.on('error', () => {});
  const ended = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  return { child, ended: ended.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })) };
}

export function run(settings: SettingsOfTest, ...args: string[]) {
  const { child, ended } = launch(settings, ...args);
  child.stdin.end();
  return ended;
}

/** Runs a command that must succeed, and gives its result. */
export async function runJson(settings: SettingsOfTest, ...args: string[]) {
  const result = await run(settings, ...args, '--json');
  expect(result).toMatchObject({ code: 0 });
  return JSON.parse(result.stdout);
}

export function fileOf(content: string | Buffer, name = 'events.jsonl') {
  const file = join(scratchDir(), name);
  writeFileSync(file, content);
  return file;
}

/** Sets a window's title and clears the screen, in both the 7-bit and the 8-bit spelling, and reverses text. */
export const HOSTILE = '\x1b]0;owned\x07\x1b[2J\x9b2J\u202e';
export const DRIVES_TERMINAL = /[^\P{Cc}\n]|\u202e/u;
