import { Option, type Command } from 'commander';
import type { ServeOptions } from '../server/serve.js';
import { print, printJson, type OutputOptions } from './terminal/output.js';

export function addServerCommands(program: Command): void {
  program
    .command('serve')
    .description('run the API and the workers; settings come from HOOKWRIGHT_ variables')
    .addOption(new Option('--role <role>', 'run only one side').choices(['api', 'worker']))
    .option('--dev', 'allow receivers on this machine')
    .action(async (options: ServeOptions) => (await import('../server/serve.js')).serve(options));

  program
    .command('migrate')
    .description('bring the database up to date, and stop')
    .action(async ({ json }: OutputOptions) => {
      const applied = await (await import('../server/maintenance.js')).migrateCommand();
      if (json) printJson({ applied });
      else print(applied.length ? `Applied: ${applied.join(', ')}.` : 'The database is up to date.');
    });

  program
    .command('reencrypt')
    .description('seal every stored secret under the first key of HOOKWRIGHT_ENCRYPTION_KEY')
    .action(async ({ json }: OutputOptions) => {
      const count = await (await import('../server/maintenance.js')).reencryptCommand();
      if (json) printJson({ subscriptions: count });
      else
        print(`Sealed the secrets of ${count} subscription(s) under the first key. The other keys can now be removed.`);
    });
}
