import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { readAddress } from './address.ts';

test("a cluster's URL names each node, and one user for all", () => {
  expect(readAddress('rediss+cluster://ada:p%2Fw:d@a.example:7000,[::1]:7001')).toEqual({
    topology: 'cluster',
    isTls: true,
    shown: 'a.example:7000,[::1]:7001',
    nodes: [
      { host: 'a.example', port: 7000 },
      { host: '::1', port: 7001 },
    ],
    credentials: { username: 'ada', password: 'p/w:d' },
  });
});

test("a sentinel's URL names the primary and its database, and the sentinels' own user", () => {
  expect(
    readAddress('redis+sentinel://:pw@a:26379/main/2?sentinelUsername=s&sentinelPassword=a+b%40'),
  ).toMatchObject({
    isTls: false,
    shown: 'a:26379',
    credentials: { username: undefined, password: 'pw' },
    primaryName: 'main',
    db: 2,
    sentinelCredentials: { username: 's', password: 'a+b@' },
  });
});

test.each([
  'redis+cluster://:hunter2@a',
  'redis+cluster://:hunter2@a:1,',
  'redis+cluster://:hunter2@a:70000',
  'redis+cluster://:hunter2@a:1/3',
  'redis+cluster://:hunter2%@a:1',
  'redis+sentinel://:hunter2@a:1',
  'redis+sentinel://hunter2:1/x@a:1/main',
  'redis+sentinel://a:1/main?password=hunter2',
])('%s is refused with the right form, and without its password', async (url) => {
  const error = await (async () => readAddress(url))().catch((thrown) => thrown);
  expect(error).toMatchObject({
    code: 'INVALID_CONFIG',
    message: expect.stringContaining(`${url.split(':')[0]}://user`),
  });
  expect(inspect(error)).not.toContain('hunter2');
});
