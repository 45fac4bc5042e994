import fc from 'fast-check';
import { expect, test } from 'vitest';
import { offerTools, withAliases } from './offer.ts';
import { withServerInstructions } from './server-instructions.ts';

const aliasesOf = (names) =>
  Object.fromEntries(withAliases(names.map((name) => ({ name }))).map(({ name, alias }) => [name, alias]));

test('a valid name is kept, and so is the fitted form of one that clashes with none', () => {
  expect(aliasesOf(['desk:parts.order', 'desk:parts_order', 'desk:parts.cancel'])).toEqual({
    'desk:parts.order': expect.stringMatching(/^desk__parts_order_\w+$/),
    'desk:parts_order': 'desk__parts_order',
    'desk:parts.cancel': 'desk__parts_cancel',
  });
});

test('aliases are valid and distinct, and do not depend on the order of the tools', () => {
  const pieces = fc.array(fc.constantFrom('a', '_', '__', '.', '在', 'x'.repeat(40)), {
    minLength: 1,
    maxLength: 3,
  });
  const name = fc.tuple(fc.constantFrom('d:', 'd__a:'), pieces).map((parts) => parts.flat().join(''));
  fc.assert(
    fc.property(fc.uniqueArray(name, { minLength: 1, size: 'medium' }), (names) => {
      const aliases = aliasesOf(names);
      expect(new Set(Object.values(aliases).filter((alias) => /^[\w-]{1,64}$/.test(alias))).size).toBe(
        names.length,
      );
      expect(aliasesOf(names.toReversed())).toEqual(aliases);
    }),
  );
});

test('an agent is told the instructions of the servers whose tools it has, and of no others', () => {
  const capabilities = [
    { name: 'desk:look', instructions: 'Look first.\nThen pay.' },
    { name: 'desk:pay' },
    { name: 'wiki:read', instructions: 'Cite the page.' },
  ];
  const promptFor = (allowedToolNamespaces) => {
    const { tools } = offerTools(
      { allowedToolNamespaces, subAgents: [] },
      { capabilities, subAgents: new Map() },
    );
    expect(tools.filter((tool) => 'instructions' in tool)).toEqual([]);
    return withServerInstructions('Help.', tools, capabilities);
  };
  expect(promptFor(['desk:pay'])).toMatch(/^Help\.\n\n.*desk__.*\n> Look first\.\n> Then pay\.$/);
  expect(promptFor(['wiki'])).toContain('> Cite the page.');
  expect(promptFor([])).toBe('Help.');
});
