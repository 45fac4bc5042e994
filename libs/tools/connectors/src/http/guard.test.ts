import { expect, test } from 'vitest';
import { createGuard } from './guard.ts';

const NOT_PUBLIC = `
  0.0.0.0 127.0.0.1 127.8.8.8 10.1.2.3 172.31.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1
  240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 2001:db8::1
  ::ffff:127.0.0.1 ::ffff:a00:1 ::7f00:1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1`;

test.each(NOT_PUBLIC.trim().split(/\s+/))('%s is refused by default', (address) => {
  expect(createGuard([])('app.test', address)).toBe(false);
});

test.each(['11.0.0.1', '172.32.0.1', '2a00::1', '::ffff:11.0.0.1', '64:ff9b::b00:1'])(
  '%s is public',
  (address) => {
    expect(createGuard([])('app.test', address)).toBe(true);
  },
);

test.each([
  ['10.0.0.1', 'app.test', '10.0.0.1', true],
  ['10.0.0.1', 'app.test', '::ffff:10.0.0.1', true],
  ['10.0.0.1', 'app.test', '10.0.0.2', false],
  ['10.0.0.0/24', 'app.test', '10.0.0.255', true],
  ['10.0.0.0/24', 'app.test', '10.0.1.0', false],
  ['10.0.0.0/24', 'app.test', 'fd00::1', false],
  ['fd00::/8', 'app.test', 'fd12::1', true],
  ['::1', '::1', '::1', true],
  ['App.Test', 'app.test.', '10.0.0.1', true],
  ['bücher.test', 'xn--bcher-kva.test', '10.0.0.1', true],
  ['app.test', 'sub.app.test', '10.0.0.1', false],
])('with %s allowed, %s at %s passes: %s', (entry, host, address, passes) => {
  expect(createGuard([entry])(host, address)).toBe(passes);
});

test.each([
  '',
  'http://app.test',
  'app.test:0',
  'app.test:65536',
  'app.test:',
  '*.test',
  '10.0.0.0/33',
  '10/8',
  '10.1',
])('the entry "%s" is refused, since it would not do what it seems to', (entry) => {
  expect(() => createGuard([entry])).toThrow(`http.allow has "${entry}"`);
});

test.each([
  ['app.test:8080', '10.0.0.1'],
  ['10.0.0.1:8080', '10.0.0.1'],
  ['10.0.0.0/24:8080', '10.0.0.1'],
  ['[fd00::1]:8080', 'fd00::1'],
])('%s allows that port of %s, and no other', (entry, address) => {
  expect([8080, 80].map((port) => createGuard([entry])('app.test', address, port))).toEqual([true, false]);
});
