import { isObject, type Rule } from '@hookwright/common';

const MOST_HEADERS = 20;
/** Many servers refuse a request whose headers exceed 8 KiB together. */
const MOST_VALUE_LENGTH = 4096;

const NAME = /^[\w!#$%&'*+.^`|~-]{1,128}$/;
const SIGNATURE =
  /^(webhook-(id|timestamp|signature)|x-webhook-(id|timestamp|signature(-next)?|event|attempt|challenge))$/i;
const FRAMING = /^(host|content-(length|type|encoding)|transfer-encoding|expect)$/i;
const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade|http2-settings)$/i;

export const headerNameRule: Rule = (name) => {
  if (typeof name !== 'string' || !NAME.test(name) || name === '__proto__') return 'is not a valid header name';
  if (SIGNATURE.test(name)) return 'is a header that Hookwright sets to sign the request';
  if (FRAMING.test(name) || HOP_BY_HOP.test(name)) return 'is a header that frames the request or its connection';
  return undefined;
};

const valueRule: Rule = (value) =>
  typeof value === 'string' && value.length <= MOST_VALUE_LENGTH && /^[\t -~]*$/.test(value)
    ? undefined
    : `needs a value of at most ${MOST_VALUE_LENGTH} ASCII characters on one line`;

export const customHeadersRule: Rule = (headers) => {
  if (!isObject(headers)) return 'must be an object of header names and values';
  if (Object.keys(headers).length > MOST_HEADERS) return `must have at most ${MOST_HEADERS} headers`;
  const seen = new Set<string>();
  for (const [name, value] of Object.entries(headers)) {
    const lower = name.toLowerCase();
    const complaint = headerNameRule(name) ?? valueRule(value) ?? (seen.has(lower) ? 'is given twice' : undefined);
    if (complaint) return `has ${JSON.stringify(name.slice(0, 128))}, which ${complaint}`;
    if (lower.startsWith('x-hub-signature')) return `has "${name}", which is a signature header`;
    seen.add(lower);
  }
  return undefined;
};
