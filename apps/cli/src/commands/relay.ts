import { Client, OUTBOX_SCHEMA, Relay, type Logger } from '@hookwright/sdk';
import { Option, type Command } from 'commander';

interface RelayCommandOptions {
  server: string;
  key?: string;
  databaseUrl?: string;
  once?: boolean;
  printSchema?: boolean;
  json?: boolean;
}

/** Past any statement of the relay. Without it, a connection that died silently would be waited on for ever. */
const DATABASE_TIMEOUT_MS = 30_000;

function loggerOf({ json }: RelayCommandOptions): Logger {
  const writer = (level: string) => (message: string) =>
    console.error(json ? JSON.stringify({ level, message }) : message);
  return { info: writer('info'), warn: writer('warn'), error: writer('error') };
}

async function runRelay(options: RelayCommandOptions, command: Command): Promise<void> {
  const { server, key, databaseUrl } = options;
  if (options.printSchema) return console.log(OUTBOX_SCHEMA);
  if (!databaseUrl) command.error("error: give the application's database with --database-url or OUTBOX_DATABASE_URL");
  if (!key) command.error('error: give an API key with --key or HOOKWRIGHT_API_KEY');

  const client = new Client({ url: server, key });
  const logger = loggerOf(options);
  const { default: pg } = await import('pg');
  const database = new pg.Pool({
    connectionString: databaseUrl,
    application_name: 'hookwright relay',
    connectionTimeoutMillis: DATABASE_TIMEOUT_MS,
    query_timeout: DATABASE_TIMEOUT_MS,
  }).on('error', (error) => logger.warn(`The connection to the database ended: ${error.message}`));
  const relay = new Relay({ database, client, logger });
  try {
    if (options.once) await relay.drain();
    else {
      await relay.start();
      const signalled = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
      logger.info(`Relaying the outbox to ${client.url}`);
      await signalled;
      await relay.stop();
    }
  } finally {
    await database.end();
  }
  const { published, refused } = relay.counts;
  console.log(options.json ? JSON.stringify(relay.counts) : `Published ${published}, set aside ${refused}.`);
  if (options.once && refused) process.exitCode = 1;
}

export function registerRelay(program: Command): void {
  program
    .command('relay')
    .description('publish what an application commits to the outbox in its own PostgreSQL database')
    .addOption(new Option('--database-url <url>', "the application's database").env('OUTBOX_DATABASE_URL'))
    .addOption(
      new Option('--server <url>', 'the server to call').env('HOOKWRIGHT_URL').default('http://127.0.0.1:8080'),
    )
    .addOption(new Option('--key <key>', 'a publisher key').env('HOOKWRIGHT_API_KEY'))
    .option('--once', 'stop when the outbox is empty; exit with 1 if a row was set aside')
    .option('--print-schema', 'print the SQL that creates the outbox, for your own migrations, and stop')
    .option('--json', 'print JSON, for programs')
    .action(runRelay);
}
