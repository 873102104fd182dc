import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const COMMANDS = [
  'req -x509 -newkey rsa:2048 -nodes -keyout demo.key -subj /CN=Demo-CA -days 2 -out ca.pem',
  'req -new -key demo.key -subj /CN=127.0.0.1 -out demo.csr',
  ...['-days 2 -out valid.pem', '-days 0 -out expired.pem'].map(
    (lifetime) => `x509 -req -in demo.csr -CA ca.pem -CAkey demo.key -set_serial 1 -extfile names.cnf ${lifetime}`,
  ),
];

/** An authority, and a valid and an expired certificate from it; nothing if there is no openssl to make them. */
export function makeCertificates(cwd) {
  writeFileSync(join(cwd, 'names.cnf'), 'subjectAltName = IP:127.0.0.1');
  if (COMMANDS.some((command) => spawnSync('openssl', command.split(' '), { cwd }).status !== 0)) return undefined;
  const [key, ca, valid, expired] = ['demo.key', 'ca.pem', 'valid.pem', 'expired.pem'].map((name) =>
    readFileSync(join(cwd, name), 'utf8'),
  );
  return { ca, valid: { key, cert: valid }, expired: { key, cert: expired } };
}
