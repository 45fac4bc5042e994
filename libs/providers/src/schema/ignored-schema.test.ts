import { expect, test } from 'vitest';
import { serve, TARGETS } from '../provider.fixture.ts';

const DAYS = { type: 'object', properties: { days: { type: 'integer' } }, required: ['days'] };

test.each(['anthropic', 'responses'])(
  "%s: another maker's model also reads the output schema in its system prompt",
  async (format) => {
    const { fake, ask } = await serve(format, { text: '{"days":3}' });
    for (const model of ['smollm2', TARGETS[format].model])
      await ask({ tools: [], outputSchema: DAYS, target: { model } });
    expect(fake.requests).toMatchObject([
      { outputSchema: DAYS, system: expect.stringContaining('"days"') },
      { outputSchema: DAYS, system: 'Be brief.' },
    ]);
  },
);
