import { VERSION } from '@hookwright/common';
import { Command, Option } from 'commander';
import type { ServeOptions } from './server/serve.js';

// Each command's code is loaded when it runs, so that `--help` does not wait for the server's libraries.
const program = new Command('hookwright')
  .description('Self-hosted webhook delivery')
  .version(VERSION)
  .showHelpAfterError();

program
  .command('serve')
  .description('run the API and the workers; settings come from HOOKWRIGHT_ variables')
  .addOption(new Option('--role <role>', 'run only one side').choices(['api', 'worker']))
  .option('--dev', 'allow receivers on this machine')
  .action(async (options: ServeOptions) => (await import('./server/serve.js')).serve(options));

program
  .command('migrate')
  .description('bring the database up to date, and stop')
  .action(async () => (await import('./server/maintenance.js')).migrateCommand());

program
  .command('reencrypt')
  .description('seal every stored secret under the first key of HOOKWRIGHT_ENCRYPTION_KEY')
  .action(async () => (await import('./server/maintenance.js')).reencryptCommand());

try {
  await program.parseAsync();
} catch (error) {
  console.error(`hookwright: ${(error as Error).message}`);
  process.exit(1);
}
