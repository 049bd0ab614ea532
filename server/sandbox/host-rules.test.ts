// Nothing here connects or looks a name up.
import { expect, test } from 'vitest';
import { missingRule, parseHostRule } from './host-rules';

const NAMES: Record<string, string[]> = {
  'nas.example.org': ['192.168.1.5'],
  'mapped.example.org': ['::ffff:127.0.0.1'],
};

test.each([
  [['example.org'], 'Example.org.', 8443, undefined],
  [['example.org'], 'www.example.org', 443, 'www.example.org'],
  [['example.org:443'], 'example.org', 22, 'example.org:22'],
  [['*.example.org'], 'a.b.example.org', 443, undefined],
  [['*.example.org'], 'badexample.org', 443, 'badexample.org'],
  [['198.51.100.7'], '198.51.100.7', 5432, undefined],
  [[], '198.51.100.7', 443, '198.51.100.7:443'],
  [['127.0.0.1:4113'], '127.0.0.1', 4113, undefined],
  [['127.0.0.1:4113'], 'localhost', 4113, undefined],
  [['localhost:4113'], '::1', 4113, undefined],
  [['127.0.0.1:4113'], '127.0.0.2', 4113, '127.0.0.2:4113'],
  [['127.0.0.1:4113'], '0x7f.1', 4114, '127.0.0.1:4114'],
  [['192.168.1.5'], '192.168.1.5', 80, undefined],
  [['192.168.1.5'], '192.168.1.5', 22, '192.168.1.5:22'],
  [['*.example.org'], 'nas.example.org', 443, '192.168.1.5:443'],
  [['*.example.org', '192.168.1.5:443'], 'nas.example.org', 443, undefined],
  [['*.example.org'], 'mapped.example.org', 80, '127.0.0.1:80'],
  [[], 'fd00:0::1', 80, '[fd00::1]:80'],
])('S3 with %j, %s:%i lacks %s', async (allowed, host, port, missing) => {
  const resolve = (name: string) => Promise.resolve(NAMES[name] ?? ['198.51.100.1']);
  expect(await missingRule(allowed, host, port, resolve)).toBe(missing);
});

test('S3 a name that is not allowed is not even looked up', async () => {
  const resolve = () => Promise.reject(new Error('It was looked up'));
  expect(await missingRule([], 'secret.example.org', 443, resolve)).toBe('secret.example.org');
});

test.each(['a.org:99999', 'a.org:0', '300.1.1.1', '*', '*.org', 'http://a.org', 'a b', '[1]'])(
  '%s is no rule',
  (text) => expect(parseHostRule(text)).toBeUndefined(),
);
