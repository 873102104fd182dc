import { createSocket, type RemoteInfo } from 'node:dgram';
import { once } from 'node:events';
import ipaddr from 'ipaddr.js';

const HEADER_BYTES = 12;
const TYPE_A = 1;
const TYPE_AAAA = 28;
const RESPONSE_CODES = { ok: 0, fail: 2, unknown: 3 };
// A response, with recursion desired and available.
const RESPONSE_FLAGS = 0x8180;
// A compression pointer to the name in the question.
const NAME_OF_QUESTION = 0xc000 | HEADER_BYTES;
const CLASS_INTERNET = 1;

/** Addresses, no reply at all, or SERVFAIL. */
export type DnsReply = string[] | 'stall' | 'fail';

/** A name server on loopback. Its answers have no time to live, and names that were not set do not exist. */
export class DnsServer {
  readonly queries: { name: string; type: 'A' | 'AAAA' }[] = [];
  private readonly replies = new Map<string, { A: DnsReply; AAAA: DnsReply }>();
  private readonly socket = createSocket('udp4', (query, sender) => this.answer(query, sender));

  static async start(): Promise<DnsServer> {
    const server = new DnsServer();
    await once(server.socket.bind(0, '127.0.0.1'), 'listening');
    return server;
  }

  /** For `dnsServers`. */
  get address(): string {
    return `127.0.0.1:${this.socket.address().port}`;
  }

  /** A list may mix IPv4 and IPv6. `replyForAaaa` treats AAAA queries differently. */
  set(name: string, reply: DnsReply, replyForAaaa: DnsReply = reply): void {
    this.replies.set(name, { A: reply, AAAA: replyForAaaa });
  }

  async close(): Promise<void> {
    await once(this.socket.close(), 'close');
  }

  private answer(query: Buffer, sender: RemoteInfo): void {
    const { name, typeCode, question } = readQuestion(query);
    const type = typeCode === TYPE_A ? 'A' : 'AAAA';
    this.queries.push({ name, type });

    const reply = this.replies.get(name)?.[type] ?? 'unknown';
    if (reply === 'stall') return;
    const records = Array.isArray(reply) ? reply.flatMap((address) => recordOf(address, typeCode)) : [];
    const flags = RESPONSE_FLAGS | RESPONSE_CODES[Array.isArray(reply) ? 'ok' : reply];
    const header = words(query.readUInt16BE(0), flags, 1, records.length, 0, 0);
    this.socket.send(Buffer.concat([header, question, ...records]), sender.port, sender.address);
  }
}

function readQuestion(query: Buffer): { name: string; typeCode: number; question: Buffer } {
  const labels: string[] = [];
  let offset = HEADER_BYTES;
  for (let length = query.readUInt8(offset++); length > 0; length = query.readUInt8(offset++)) {
    labels.push(query.toString('latin1', offset, offset + length));
    offset += length;
  }
  return {
    name: labels.join('.').toLowerCase(),
    typeCode: query.readUInt16BE(offset),
    question: query.subarray(HEADER_BYTES, offset + 4),
  };
}

function recordOf(address: string, typeCode: number): Buffer[] {
  const bytes = Buffer.from(ipaddr.parse(address).toByteArray());
  if (typeCode !== (bytes.length === 4 ? TYPE_A : TYPE_AAAA)) return [];
  return [Buffer.concat([words(NAME_OF_QUESTION, typeCode, CLASS_INTERNET, 0, 0, bytes.length), bytes])];
}

function words(...values: number[]): Buffer {
  return Buffer.from(values.flatMap((value) => [value >> 8, value & 0xff]));
}
