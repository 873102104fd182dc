import { until } from './until.js';

export interface Answer {
  status: number;
  headers: Headers;
  text: string;
  body: any;
}

/** Calls the REST API with one key. A string or a Buffer is sent as it is; anything else as JSON. */
export class Api {
  constructor(
    readonly url: string,
    readonly key: string,
  ) {}

  withKey(key: string) {
    return new Api(this.url, key);
  }

  /** Gives the answer, whatever its status. */
  async call(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<Answer> {
    const raw = body === undefined || typeof body === 'string' || Buffer.isBuffer(body);
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: {
        authorization: `Bearer ${this.key}`,
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: raw ? (body as string) : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }

  /** Gives the parsed body, and throws unless the status is 2xx. */
  async ok(method: string, path: string, body?: unknown) {
    const answer = await this.call(method, path, body);
    if (answer.status >= 300) throw new Error(`${method} ${path} gave ${answer.status}: ${answer.text}`);
    return answer.body;
  }

  get = (path: string) => this.ok('GET', path);
  post = (path: string, body?: unknown) => this.ok('POST', path, body);
  patch = (path: string, body: unknown) => this.ok('PATCH', path, body);
  delete = (path: string) => this.ok('DELETE', path);

  /** Every item of a list, across its pages. */
  async all(path: string, limit = 250) {
    const items: any[] = [];
    for (let cursor = ''; ;) {
      const page = await this.get(`${path}${path.includes('?') ? '&' : '?'}limit=${limit}${cursor}`);
      items.push(...page.items);
      if (!page.next_cursor) return items;
      cursor = `&cursor=${page.next_cursor}`;
    }
  }

  /** A client with a new key of this role. */
  async as(role: string, tenant_id?: string) {
    return this.withKey((await this.post('/api-keys', { name: `${role} in a test`, role, tenant_id })).key);
  }

  /** An active subscription to everything, unless `fields` say otherwise. */
  subscribe(tenant_id: string, url: string | undefined, fields: object = {}) {
    return this.post('/webhook-subscriptions', { tenant_id, url, events: ['*'], skip_verification: true, ...fields });
  }

  /** Gives the event's id. */
  async publish(tenant_id: string, data: unknown = {}, fields: object = {}): Promise<string> {
    return (await this.post('/events', { tenant_id, event_type: 'task.created', data, ...fields })).event_id;
  }

  /** Publishes events whose data is `{ n }`, and gives their ids. */
  async publishMany(tenant_id: string, count: number, fieldsOf: (n: number) => object = () => ({})) {
    const ids: string[] = [];
    for (let first = 0; first < count; first += 1000) {
      const events = Array.from({ length: Math.min(1000, count - first) }, (_, index) => {
        const n = first + index;
        return { tenant_id, event_type: 'task.created', data: { n }, ...fieldsOf(n) };
      });
      ids.push(...(await this.post('/events/batch', { events })).results.map(({ event_id }: any) => event_id));
    }
    return ids;
  }

  /** Waits until the resource at `path` has all these fields, and gives it. */
  untilHas(path: string, fields: object, ms?: number) {
    const probe = async () => {
      const resource = await this.get(path);
      expect(resource).toMatchObject(fields);
      return resource;
    };
    return until(`${path} to have ${JSON.stringify(fields)}`, probe, ms);
  }

  /** Waits until the event's first delivery has all these fields, and gives that delivery. */
  async untilDelivery(eventId: string, fields: object, ms?: number) {
    const { deliveries } = await this.get(`/events/${eventId}`);
    return this.untilHas(`/deliveries/${deliveries[0].id}`, fields, ms);
  }
}
