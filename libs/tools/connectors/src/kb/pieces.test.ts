import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pieces } from './pieces.ts';

const split = (text, limit) => Array.from(pieces(text, limit), (piece) => piece.text);

test('pieces lose nothing, keep to the limit and never split a character', () => {
  const unit = fc.constantFrom('a', ' ', '\n', '# ', '. ', '😀');
  fc.assert(
    fc.property(fc.string({ unit, size: 'medium' }), fc.integer({ min: 2, max: 30 }), (text, limit) => {
      const parts = split(text, limit);
      expect(parts.join('')).toBe(text);
      expect(parts.filter((part) => part.length > limit || !part.isWellFormed())).toEqual([]);
    }),
  );
});

test('a heading stays with the text below it', () => {
  expect(split('The first part.\n\n# Next\n\nThe second.', 30)).toEqual([
    'The first part.\n\n',
    '# Next\n\nThe second.',
  ]);
});
