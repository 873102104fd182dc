import { RawJson, type NewEvent } from '@hookwright/sdk';
import { createReadStream } from 'node:fs';
import path from 'node:path';
import { connect, type ConnectionOptions } from '../connection.js';
import { Failure, failureOf, misuse } from '../terminal/failure.js';
import { counted, note, print, printJson } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import { completer, type SharedFields } from './complete-events.js';
import { readBatches } from './read-batches.js';
import { sendBatch, type Tally } from './send-batch.js';
import { BadEvent } from './split-events.js';

export interface PublishOptions extends ConnectionOptions {
  tenant?: string;
  type?: string;
  data?: string;
  id?: string;
  orderingKey?: string;
  occurredAt?: string;
  idempotencyKey?: string;
}

const fieldsOf = ({ tenant, type, orderingKey, occurredAt }: PublishOptions): SharedFields => ({
  tenant_id: tenant,
  event_type: type,
  ordering_key: orderingKey,
  occurred_at: occurredAt,
});

async function publishOne(data: string, options: PublishOptions): Promise<void> {
  if (options.type === undefined) throw misuse('--data needs --type.');
  const event = { ...fieldsOf(options), event_id: options.id, data: new RawJson(data) } as NewEvent;
  const receipt = await connect(options).publish(event, { idempotencyKey: options.idempotencyKey });
  if (options.json) return printJson(receipt);
  const { event_id, duplicate, deliveries } = receipt;
  print(`${duplicate ? 'The server already had' : 'Published'} ${event_id}; deliveries: ${deliveries}.`);
}

const summaryOf = ({ published, duplicates }: Tally): string =>
  `Published ${counted(published, 'event')}` +
  (duplicates ? `; the server already had ${counted(duplicates, 'other')}.` : '.');

function explain(error: unknown, name: string): Failure {
  if (error instanceof BadEvent) {
    const { line, number } = error.place;
    const place = `${name}, line ${line}${number > line ? ` (event ${number})` : ''}`;
    const next = 'Nothing from there on was published. Mend it and run the same command again.';
    return new Failure(`${place}: ${error.message.replace(/\.$/, '')}. ${next}`, error.code);
  }
  const { message, code, exitCode } = failureOf(error);
  if ((error as NodeJS.ErrnoException).syscall) return new Failure(`${name} cannot be read: ${message}`, 'unreadable');
  return new Failure(`${message.replace(/\.$/, '')}. It is safe to run the same command again.`, code, exitCode);
}

async function publishMany(file: string, options: PublishOptions): Promise<void> {
  const client = connect(options);
  const input = file === '-' ? process.stdin : createReadStream(file);
  const complete = completer(fieldsOf(options), options.idempotencyKey ?? path.basename(file));
  const tally: Tally = { published: 0, duplicates: 0 };
  try {
    await withProgress(
      () => summaryOf(tally),
      async () => {
        for await (const batch of readBatches(input, complete)) await sendBatch(client, batch, tally);
      },
    );
  } catch (error) {
    throw explain(error, file === '-' ? 'standard input' : file);
  } finally {
    if (options.json) printJson(tally);
    else print(summaryOf(tally));
  }
  if (tally.duplicates && !tally.published && !options.json) {
    note('To publish events that have no event_id once more, give a new --idempotency-key.');
  }
}

export async function publish(file: string | undefined, options: PublishOptions): Promise<void> {
  if (options.data !== undefined) {
    if (file !== undefined) throw misuse('Give a file or --data, not both.');
    return publishOne(options.data, options);
  }
  if (options.id !== undefined) throw misuse('--id is for one event, and needs --data.');
  if (file === undefined && process.stdin.isTTY) throw misuse('Give a file of events, or --type and --data.');
  return publishMany(file ?? '-', options);
}
