import { Option, type Command } from 'commander';
import { httpUrl, jsonText, positiveNumber, secretOption } from '../arguments.js';
import type { CheckOptions } from './check.js';

export function addCheck(program: Command): void {
  program
    .command('check')
    .description('examine a receiver, and give advice on what it gets wrong; needs no server')
    .argument('<url>', "the receiver's URL", httpUrl)
    .addOption(secretOption('the secret that the receiver checks signatures with'))
    .option('--private-key <file>', 'with --scheme ed25519: a key in PEM, whose public key the receiver trusts')
    .option('--effects-url <url>', 'a GET that returns how many events have had an effect', httpUrl)
    .option('--type <event_type>', 'an event type that the receiver acts on (default: webhook.test)')
    .option('--data <json>', "the events' data", jsonText, '{}')
    .option('--tenant <id>', "the events' tenant", 'hookwright-check')
    .option('--max-seconds <seconds>', 'the longest that an answer may take', positiveNumber, 5)
    .option('--effect-seconds <seconds>', 'the longest that an effect may take', positiveNumber, 10)
    .addOption(
      new Option('--scheme <scheme>', 'the signature scheme').choices(['hmac', 'hmac_body', 'ed25519']).default('hmac'),
    )
    .action(async (url: URL, options: CheckOptions) => (await import('./check.js')).check(url, options));
}
