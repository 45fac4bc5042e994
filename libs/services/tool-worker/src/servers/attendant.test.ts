import { expect, test, vi } from 'vitest';
import { ServerAttendant } from './attendant.ts';

test.each([
  [true, ['desk://old/', 'desk://new/']],
  [undefined, ['desk://new/']],
])(
  'a server keeps the URIs that it owned if a list of them failed: %s',
  async (prefixesArePartial, expected) => {
    const registry = { prefixesOf: async () => ['desk://old/'], register: vi.fn() };
    const value = { capabilities: [], prefixes: ['desk://new/'], prefixesArePartial };
    await new ServerAttendant(
      { registry },
      { namespace: 'desk', describe: async () => ({ ok: true, value }) },
    ).announce();
    expect(registry.register).toHaveBeenCalledWith('desk', [], expected);
  },
);
