// Prints what it gets, and returns challenges. docs/receiving.md shows how to check signatures.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const port = process.env.PORT ?? 3000;

createServer(async (request, response) => {
  const body = await text(request).catch((error) => `A request broke off: ${error.message}`);
  console.log(body);
  // A challenge is itself a JSON object with a `challenge` member, so sending it back is a valid answer.
  response.end(request.headers['x-webhook-event'] === 'endpoint.verification' ? body : '');
}).listen(port, '127.0.0.1', () => console.log(`Receiving at http://127.0.0.1:${port}`));
