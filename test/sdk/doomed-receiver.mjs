// A receiver that stores and answers, and never gets as far as a handler's end. The inbox spec kills it.
import { createServer } from 'node:http';
import pg from 'pg';
import { expressHandler, Receiver } from '../../dist/libs/sdk/src/index.js';

const [connectionString, name, secrets, port] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString });
const never = new Promise(() => {});
let stallsClaims = false;

const receiver = new Receiver({
  database: { query: (text, values) => (stallsClaims && /^\s*update/.test(text) ? never : pool.query(text, values)) },
  name,
  secrets,
  leaseSeconds: 1,
  handlers: {
    '*'() {
      stallsClaims = true;
      console.log('handling');
      return never;
    },
  },
});
await receiver.start();
createServer(expressHandler(receiver)).listen(port, '127.0.0.1', () => console.log('listening'));
