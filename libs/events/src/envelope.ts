export interface EnvelopeFields {
  event_id: string;
  event_type: string;
  occurred_at: string;
  tenant_id: string;
  test?: boolean;
}

const CLOSING_BRACE = Buffer.from('}');

/**
 * The body on the wire, in parts. It is built anew for each try, and every try must carry the same bytes, so this
 * layout is a stored format. Only the tenant's id can hold characters that need escaping.
 */
export function envelopeOf(
  { event_id, event_type, occurred_at, tenant_id, test }: EnvelopeFields,
  data: Buffer,
): Buffer[] {
  const head =
    `{"event_id":"${event_id}","event_type":"${event_type}","occurred_at":"${occurred_at}",` +
    `"tenant_id":${JSON.stringify(tenant_id)},${test ? '"test":true,' : ''}"data":`;
  return [Buffer.from(head), data, CLOSING_BRACE];
}
