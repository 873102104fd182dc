import type { Command } from 'commander';
import { commaList, httpUrl, secretOption } from '../arguments.js';
import type { ListenOptions } from './listen.js';

export function addListen(program: Command): void {
  program
    .command('listen')
    .description("bring a tenant's events to this machine, until Ctrl-C")
    .option('--tenant <id>', 'the tenant, unless the key is bound to one')
    .option('--forward-to <url>', 'post each event to this receiver; without it, events are only shown', httpUrl)
    .option('--events <names>', 'event types and patterns, with commas between (default: *)', commaList)
    .addOption(secretOption('sign with this secret, in place of a new one'))
    .action(async (options: ListenOptions) => (await import('./listen.js')).listen(options));
}
