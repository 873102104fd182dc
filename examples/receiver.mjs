// Ships each paid order once, however often its event arrives. See docs/sdk.md.
import { expressHandler, Receiver } from '@hookwright/sdk';
import express from 'express';
import pg from 'pg';

const database = new pg.Pool({ connectionString: process.env.DATABASE_URL });
database.on('error', (error) => console.error(error.message));
await database.query('create table if not exists shipments (order_id integer primary key, item text not null)');

const receiver = new Receiver({
  database,
  secrets: process.env.WEBHOOK_SECRET,
  handlers: {
    async 'order.paid'({ data: order }) {
      // A crash just after this statement runs the handler again, so the statement can be repeated.
      await database.query('insert into shipments values ($1, $2) on conflict do nothing', [order.id, order.item]);
      console.log(`Shipped order ${order.id}`);
    },
  },
  onFailure: (event, error) => console.error(`Gave up on ${event.event_id}:`, error),
});
await receiver.start();

const port = process.env.PORT ?? 3000;
const app = express();
app.post('/webhooks', expressHandler(receiver));
app.listen(port, '127.0.0.1', (error) => {
  if (error) throw error;
  console.log(`Receiving at http://127.0.0.1:${port}/webhooks`);
});
