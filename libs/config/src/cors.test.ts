import { expect, test } from 'vitest';
import { corsSchema } from './cors.ts';

test('origins are taken as a browser sends them', () => {
  const origins = ['https://shop.example', 'http://localhost:5173', 'http://[::1]:8080'];
  expect(corsSchema.parse({ origins })).toEqual({ origins });
});

test.each([
  '*',
  'null',
  'shop.example',
  'https://*.example',
  'https://shop.example/',
  'https://Shop.example:443',
])('%s would match no page or every one, and is refused', (origin) => {
  expect(() => corsSchema.parse({ origins: [origin] })).toThrow(/as a browser sends it/);
});
