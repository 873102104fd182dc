import { connectionOf } from './connection.js';

const env = { HOOKWRIGHT_ADMIN_KEY: 'the local key' };

test('an option comes before its variable, and that before the local server', () => {
  const remote = { ...env, HOOKWRIGHT_URL: 'https://a.example', HOOKWRIGHT_API_KEY: 'a' };
  expect(connectionOf({ server: 'https://b.example', key: 'b' }, remote)).toEqual({
    url: 'https://b.example/',
    key: 'b',
  });
  expect(connectionOf({}, remote)).toEqual({ url: 'https://a.example/', key: 'a' });
  expect(connectionOf({}, env)).toEqual({ url: 'http://127.0.0.1:8080/', key: 'the local key' });
  expect(connectionOf({}, { ...env, HOOKWRIGHT_HOST: '::1', HOOKWRIGHT_PORT: '9' }).url).toBe('http://[::1]:9/');
});

test.each(['http://localhost:9', 'http://127.0.0.2', 'http://[::1]:9'])('%s gets the local admin key', (server) => {
  expect(connectionOf({ server }, env).key).toBe('the local key');
});

test.each([
  'https://hooks.example',
  'http://10.0.0.1:8080',
  'http://127.0.0.1.hooks.example',
  'http://localhost.hooks.example',
  'http://localhost@hooks.example',
])('%s does not', (server) => {
  expect(() => connectionOf({ server }, env)).toThrow('only for a server on a loopback address');
  expect(() => connectionOf({}, { ...env, HOOKWRIGHT_URL: server })).toThrow('only for a server on a loopback address');
});

test.each(['', 'localhost:8080', 'ftp://hooks.example'])('--server "%s" is refused, not replaced', (server) => {
  expect(() => connectionOf({ server }, env)).toThrow('must be an http:// or https:// URL');
});
