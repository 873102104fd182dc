import { VERSION } from '@hookwright/common';
import { randomBytes } from 'node:crypto';
import { callReceiver, type Reply } from '../call-receiver.js';
import type { Sign, Signing } from './signing.js';

export interface ProbeOptions {
  tenant: string;
  type?: string;
  data: string;
}

interface Message {
  id: string;
  type: string;
  body: Buffer;
}

interface Forgery {
  sign?: Sign;
  ageSeconds?: number;
}

export const randomHex = (): string => randomBytes(16).toString('hex');

/** Makes the requests that a server would, with both header sets, and forgeries of them. */
export class Probes {
  readonly replies: Reply[] = [];

  constructor(
    private readonly url: URL,
    readonly signing: Signing,
    private readonly options: ProbeOptions,
  ) {}

  /** By default its body survives being parsed and written again, so that this fault fails only its own point. */
  event({ type = this.options.type, data = JSON.stringify(JSON.parse(this.options.data)) } = {}): Message {
    const envelope = {
      event_id: `evt_check_${randomHex()}`,
      event_type: type ?? 'webhook.test',
      occurred_at: new Date().toISOString(),
      tenant_id: this.options.tenant,
      test: type ? undefined : true,
    };
    const body = Buffer.from(`${JSON.stringify(envelope).slice(0, -1)},"data":${data}}`);
    return { id: envelope.event_id, type: envelope.event_type, body };
  }

  challenge(challenge: string): Message {
    const type = 'endpoint.verification';
    return { id: `chl_${randomHex()}`, type, body: Buffer.from(JSON.stringify({ type, challenge })) };
  }

  async send(message: Message, forgery: Forgery = {}, attempt = 1): Promise<Reply> {
    const { sign = this.signing.genuine, ageSeconds = 0 } = forgery;
    const timestamp = String(Math.floor(Date.now() / 1000) - ageSeconds);
    const headers = {
      'Content-Type': 'application/json',
      'User-Agent': `Hookwright/${VERSION}`,
      'X-Webhook-Id': message.id,
      'X-Webhook-Timestamp': timestamp,
      'X-Webhook-Event': message.type,
      'X-Webhook-Attempt': String(attempt),
      'webhook-id': message.id,
      'webhook-timestamp': timestamp,
      ...sign({ ...message, timestamp }),
    };
    const reply = await callReceiver(this.url, { headers, body: message.body });
    this.replies.push(reply);
    return reply;
  }
}
