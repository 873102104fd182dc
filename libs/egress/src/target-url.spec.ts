import fc from 'fast-check';
import { InvalidUrlError, parseTargetUrl } from './target-url.js';

describe('parseTargetUrl', () => {
  it.each([
    ['https://a.test/in/?sp=%2Fa%2Fb&k=1&k=2', 'https://a.test', '/in/?sp=%2Fa%2Fb&k=1&k=2'],
    ['https://a.test/a/../%2e/./b//c', 'https://a.test', '/a/../%2e/./b//c'],
    [`https://a.test/{x}|%zz?q='"<a>\\`, 'https://a.test', `/{x}|%zz?q='"<a>\\`],
    ['https://a.test/a b/ü?😀', 'https://a.test', '/a%20b/%C3%BC?%F0%9F%98%80'],
    [' \tHTTPS://A.test:443 \n', 'https://a.test', '/'],
    ['https://a.test?q#fragment', 'https://a.test', '/?q'],
    ['https://a.test#@b.test/', 'https://a.test', '/'],
    ['https://bücher.test/', 'https://xn--bcher-kva.test', '/'],
    ['http://my_service:8080/', 'http://my_service:8080', '/'],
    ['http://[0:0::1]:81/', 'http://[::1]:81', '/'],
    ['http://2130706433/', 'http://127.0.0.1', '/'],
    ['http://0x7f.1/', 'http://127.0.0.1', '/'],
  ])('reads %j', (text, origin, path) => {
    expect(parseTargetUrl(text)).toEqual({ origin, path, username: '', password: '' });
  });

  it.each([
    ['u:p%40ss', 'u', 'p@ss'],
    ['me@mail.test:p@ss', 'me@mail.test', 'p@ss'],
    ['token', 'token', ''],
    ['u:100%+ü', 'u', '100%+ü'],
  ])('decodes the credentials %s', (typed, username, password) => {
    expect(parseTargetUrl(`http://${typed}@host/`)).toEqual({ origin: 'http://host', path: '/', username, password });
  });

  it.each([
    '',
    'a.test/hook',
    'ftp://u:hunter2@a.test/',
    'https:a.test',
    'https:///a.test',
    'https://u:hunter2@/',
    'https://u:hunter2#@a.test/',
    'https://a.test:0/',
    'https://a.test:65536/',
    'https://*.a.test/',
    'https://a..test/',
    'https://a.test\\@b.test/',
    'https://a.test/a\\b',
    'https://a.\ttest/',
    'https://a.test/\r\nHost: b',
    'https://a.test/\0',
    'https://a.test/\ud800',
  ])('refuses %j without showing a password', (text) => {
    expect(() => parseTargetUrl(text)).toThrow(InvalidUrlError);
    expect(() => parseTargetUrl(text)).not.toThrow('hunter2');
  });

  it('takes 2048 characters, as typed and as encoded', () => {
    const longest = 'https://a.test/'.padEnd(2048, 'x');
    expect(() => parseTargetUrl(` ${longest} `)).not.toThrow();
    expect(() => parseTargetUrl(`${longest}x`)).toThrow('2048');
    expect(() => parseTargetUrl(`${longest.slice(0, -1)}ü`)).toThrow('2048');
  });

  it('refuses any text cleanly, or gives a sendable URL that parses to itself', () => {
    const start = fc.constantFrom('https://', 'https://a.test', 'https://a.test/');
    const rest = fc.oneof(fc.string(), fc.string({ unit: 'binary' }));
    fc.assert(
      fc.property(start, rest, (...parts) => {
        let url;
        try {
          url = parseTargetUrl(parts.join(''));
        } catch (error) {
          return expect(error).toBeInstanceOf(InvalidUrlError);
        }
        expect(url.path).toMatch(/^\/[!-~]*$/);
        expect(parseTargetUrl(url.origin + url.path)).toMatchObject({ origin: url.origin, path: url.path });
      }),
      { numRuns: 500 },
    );
  });
});
