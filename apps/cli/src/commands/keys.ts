import type { BodyOf } from '@hookwright/sdk';
import type { Command } from 'commander';
import { secondsOf } from './arguments.js';
import { connect, type ConnectionOptions } from './connection.js';
import { addAction, addList } from './resources.js';
import { printRecord } from './terminal/output.js';

interface CreateOptions extends ConnectionOptions, Pick<BodyOf<'createApiKey'>, 'name' | 'role'> {
  tenant?: string;
  expiresIn?: string;
}

export function addKeys(program: Command): void {
  const group = program.command('keys').description('manage API keys');

  addList(group, {
    description: 'list keys',
    operation: 'listApiKeys',
    filters: ['tenant_id'],
    columns: ['id', 'role', 'tenant_id', 'hint', 'expires_at', 'name'],
  });

  group
    .command('create')
    .description('create one, and show it this once')
    .requiredOption('--name <name>', 'what the audit log calls it')
    .requiredOption('--role <role>', 'admin, publisher, support, portal or subscriber')
    .option('--tenant <id>', 'bind it to this tenant')
    .option('--expires-in <duration>', 'such as 12h or 90d')
    .action(async (options: CreateOptions) => {
      const { name, role, tenant, expiresIn } = options;
      const body = { name, role, tenant_id: tenant, expires_in_seconds: await secondsOf('--expires-in', expiresIn) };
      printRecord(await connect(options).call('createApiKey', { body }), options);
    });

  addAction(group, 'revoke', 'revoke one', (client, path) => client.call('revokeApiKey', { path }));
}
