import type { Capability } from '@pawl/kernel';

/** The tools that Pawl gives an agent. They change nothing, so no allowlist or gate applies to them. */
export const ASK: Capability = {
  name: 'pawl:ask',
  description:
    'Asks the person you are working for a question, and waits for the answer. Use it only when you cannot go on without one.',
  schema: {
    type: 'object',
    properties: {
      question: { type: 'string', pattern: '\\S', maxLength: 10_000 },
      options: {
        type: 'array',
        items: { type: 'string', minLength: 1, maxLength: 500 },
        maxItems: 50,
        description: 'Answers to suggest. The person may still give another.',
      },
    },
    required: ['question'],
  },
};
