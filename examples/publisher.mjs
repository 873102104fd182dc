// Saves an order and its event in one transaction, then publishes what was committed. See docs/sdk.md.
import { addToOutbox, Client, createOutbox, Relay } from '@hookwright/sdk';
import pg from 'pg';

const client = new Client({ url: process.env.HOOKWRIGHT_URL, key: process.env.HOOKWRIGHT_API_KEY });
const database = new pg.Client(process.env.DATABASE_URL);
await database.connect();
await database.query('create table if not exists orders (id serial primary key, item text not null)');
await createOutbox(database);

await database.query('begin');
const { rows } = await database.query('insert into orders (item) values ($1) returning *', [process.argv[2] ?? 'tea']);
const [order] = rows;
const eventId = await addToOutbox(database, {
  tenant_id: 'acme',
  event_type: 'order.paid',
  ordering_key: `order-${order.id}`,
  data: order,
});
await database.query('commit');
console.log(`Committed order ${order.id} with event ${eventId}`);

// A long-lived application calls start() instead, or leaves this to `hookwright relay`.
await new Relay({ database, client }).drain();
await database.end();
