import type { Command } from 'commander';
import { jsonText } from '../arguments.js';
import type { PublishOptions } from './publish.js';

const EXAMPLES = `
Examples:
  hookwright publish --tenant acme --type task.created --id task-1 --data '{"title":"Hello"}'
  hookwright publish events.jsonl`;

export function addPublish(program: Command): void {
  program
    .command('publish')
    .description('publish one event, or a file of them')
    .argument('[file]', 'events as JSON or JSON Lines; "-" or a pipe for standard input')
    .option('--tenant <id>', 'the tenant, unless the key is bound to one')
    .option('--type <event_type>', 'the event type')
    .option('--data <json>', "one event's data, in place of a file", jsonText)
    .option('--id <event_id>', "one event's id, which makes it safe to publish again")
    .option('--ordering-key <key>', 'events with the same key keep their order')
    .option('--occurred-at <time>', 'an RFC 3339 time (default: now)')
    .option('--idempotency-key <text>', 'what missing ids are derived from (for a file, the default is its name)')
    .addHelpText('after', EXAMPLES)
    .action(async (file: string | undefined, options: PublishOptions) =>
      (await import('./publish.js')).publish(file, options),
    );
}
