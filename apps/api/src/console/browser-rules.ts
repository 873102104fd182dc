const EVERYWHERE = { 'x-content-type-options': 'nosniff', 'referrer-policy': 'no-referrer' };

/** For the console's page, which shows strangers' text to someone who holds a key. */
export const pageHeaders = (nonce: string, embedders: string[]): Record<string, string> => ({
  ...EVERYWHERE,
  'cache-control': 'no-store',
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'self'",
    "form-action 'self'",
    `frame-ancestors ${embedders.join(' ') || "'none'"}`,
  ].join('; '),
});

/** An SVG that is opened by itself is a page, and could run script on the console's origin. */
export const IMAGE_HEADERS = {
  ...EVERYWHERE,
  'cache-control': 'no-cache',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox",
};

export const fileHeaders = (hashed: boolean): Record<string, string> => ({
  ...EVERYWHERE,
  'cache-control': hashed ? 'public, max-age=31536000, immutable' : 'no-cache',
  vary: 'accept-encoding',
});

/** For the answers that need a key: they hold payloads and secrets. */
export const PRIVATE_HEADERS = { 'x-content-type-options': 'nosniff', 'cache-control': 'no-store' };
