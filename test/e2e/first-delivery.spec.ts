import examples from '@octokit/webhooks-examples';
import { createHmac } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { BACKENDS, cleanUp, install } from '../support/hookwright.js';
import { startReceiver } from '../support/receiver.js';
import { until } from '../support/until.js';

afterEach(cleanUp);

// Indented, as no serialiser on the way would leave them.
const payloads = examples.flatMap(({ name, examples }) =>
  examples.map((example) => ({ name, text: JSON.stringify(example, null, 1) })),
);

test.each(BACKENDS)(
  "GitHub's example payloads arrive byte for byte and signed, with the queue on %s",
  async (backend) => {
    const { api, url } = await (await install(backend)).serve();
    await until('the queue', async () => ((await (await fetch(`${url}/readyz`)).json()) as any).queue === 'up');
    const receiver = await startReceiver();
    const { id, secret, status } = await api.post('/webhook-subscriptions', {
      tenant_id: 'acme',
      url: receiver.url,
      events: ['github.*'],
    });
    expect(status).toBe('pending_verification');
    await api.untilHas(`/webhook-subscriptions/${id}`, { status: 'active' });
    expect(receiver.challenges).toHaveLength(1);

    const occurred = '"occurred_at":"2026-06-12T10:00:00Z"';
    await Promise.all(
      payloads.map(({ name, text }, n) =>
        api.post(
          '/events',
          `{"tenant_id":"acme","event_id":"e${n}","event_type":"github.${name}",${occurred},"data": ${text} }`,
        ),
      ),
    );
    expect(payloads.length).toBeGreaterThan(300);
    await receiver.untilRequests(payloads.length);

    for (const [n, { name, text }] of payloads.entries()) {
      const { body, headers } = await receiver.untilEvent(`e${n}`);
      expect(body.toString()).toBe(
        `{"event_id":"e${n}","event_type":"github.${name}",${occurred},"tenant_id":"acme","data":${text}}`,
      );
      expect(() => new Webhook(secret).verify(body, headers)).not.toThrow();
      const digest = createHmac('sha256', secret).update(`${headers['x-webhook-timestamp']}.${body}`).digest('hex');
      expect(headers).toMatchObject({
        'x-webhook-signature': `sha256=${digest}`,
        'x-webhook-id': `e${n}`,
        'x-webhook-event': `github.${name}`,
        'x-webhook-attempt': '1',
        'content-type': 'application/json',
        'user-agent': expect.stringMatching(/^Hookwright\/\d/),
      });
    }
    await until('the log', async () => (await api.all('/deliveries?status=succeeded')).length === payloads.length);
    expect(receiver.requests).toHaveLength(payloads.length);
  },
);
