import { Client } from '@hookwright/sdk';
import { Option } from 'commander';
import { readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { EXIT, Failure, misuse } from './terminal/failure.js';
import type { OutputOptions } from './terminal/output.js';

export interface ConnectionOptions extends OutputOptions {
  server?: string;
  key?: string;
}

export const connectionOptions = [
  new Option('--server <url>', 'the server to call (default: HOOKWRIGHT_URL, then the local one)'),
  new Option('--key <key>', "its API key (default: HOOKWRIGHT_API_KEY, then the local server's admin key)"),
];

// Read here, and not by @hookwright/config, which loads the server's framework and refuses any bad setting.
const settingOf = (env: NodeJS.ProcessEnv, name: string): string | undefined =>
  env[`HOOKWRIGHT_${name}`]?.trim() || undefined;

function localUrl(env: NodeJS.ProcessEnv): string {
  const listening = settingOf(env, 'HOST') ?? '0.0.0.0';
  const host = ['0.0.0.0', '::'].includes(listening) ? '127.0.0.1' : listening;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${settingOf(env, 'PORT') ?? 8080}`;
}

const noKey = (why: string): Failure =>
  new Failure(`Give an API key with --key or HOOKWRIGHT_API_KEY: ${why}.`, 'no_key', EXIT.denied);

function localAdminKey(url: URL, env: NodeJS.ProcessEnv): string {
  // A name below localhost is left out, since some resolvers ask the network for it.
  if (!/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) {
    throw noKey('the local admin key is used only for a server on a loopback address');
  }
  const file =
    settingOf(env, 'ADMIN_KEY_FILE') ?? path.resolve(settingOf(env, 'DATA_DIR') ?? '.hookwright', 'admin-key');
  try {
    return settingOf(env, 'ADMIN_KEY') ?? readFileSync(file, 'utf8').trim();
  } catch (error) {
    throw noKey(`the local admin key cannot be read (${(error as Error).message})`);
  }
}

export function connectionOf({ server, key }: ConnectionOptions, env: NodeJS.ProcessEnv): { url: string; key: string } {
  const url = URL.parse(server ?? settingOf(env, 'URL') ?? localUrl(env));
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw misuse('The server (--server, HOOKWRIGHT_URL or HOOKWRIGHT_PORT) must be an http:// or https:// URL.');
  }
  return { url: url.href, key: key ?? settingOf(env, 'API_KEY') ?? localAdminKey(url, env) };
}

export function connect(options: ConnectionOptions): Client {
  const connection = connectionOf(options, process.env);
  // Otherwise V8 optimises fetch's WebAssembly parser in the background, and the exit waits some 45 ms for that.
  setFlagsFromString('--liftoff-only');
  try {
    return new Client(connection);
  } catch (error) {
    throw misuse(`The server's ${(error as Error).message}`);
  }
}
