import { describe, expect, test } from 'vitest';
import { proxyFor } from './index.ts';

describe('the choice of a proxy', () => {
  test.each([
    ['https://a.test', { HTTPS_PROXY: 'http://s:1', HTTP_PROXY: 'http://p:1' }, 'http://s:1'],
    ['http://a.test', { HTTPS_PROXY: 'http://s:1', HTTP_PROXY: 'http://p:1' }, 'http://p:1'],
    ['https://a.test', { HTTPS_PROXY: ' ', HTTP_PROXY: 'p:1' }, 'http://p:1'],
    ['https://a.test', { https_proxy: 'http://lower:1', HTTPS_PROXY: 'http://s:1' }, 'http://lower:1'],
    ['http://a.test', { HTTPS_PROXY: 'http://s:1' }, undefined],
  ])('for %s with %j is %s', (origin, env, proxy) => {
    expect(proxyFor(origin, env)?.origin).toBe(proxy);
  });

  test.each([
    ['*', 'https://a.test', true],
    ['b.test, A.test', 'https://llm.a.test', true],
    ['.a.test', 'https://a.test', true],
    ['*.a.test', 'https://llm.a.test', true],
    ['a.test', 'https://data.test', false],
    ['a.test:443', 'https://a.test', true],
    ['a.test:8443', 'https://a.test', false],
    ['10.0.0.0/8', 'http://10.1.2.3:8000', true],
    ['10.0.0.0/8,10.0.0.0/99,x/y', 'http://11.1.2.3', false],
    ['0.0.1', 'http://127.0.0.1', false],
    ['::1', 'http://[::1]:8000', true],
    ['[::1]:8000', 'http://[::1]:8000', true],
  ])('NO_PROXY=%s exempts %s: %s', (NO_PROXY, origin, exempt) => {
    expect(proxyFor(origin, { HTTP_PROXY: 'http://p:1', NO_PROXY }) === undefined).toBe(exempt);
  });
});
