/** Sent in `User-Agent`; a test holds it equal to the version in package.json. */
export const VERSION = '0.1.0';
