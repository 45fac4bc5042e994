const text = { type: 'string' };

export default [
  {
    namespace: 'policies',
    operations: {
      find: {
        description: 'Gives what a policy covers, and its excess in euros.',
        input: { type: 'object', properties: { policy: text }, required: ['policy'] },
        run: ({ policy }) => ({ policy, covers: ['fire', 'storm', 'burst pipes'], excess: 150 }),
      },
    },
  },
  {
    namespace: 'payments',
    operations: {
      send: {
        description: 'Pays out a claim, in euros.',
        input: {
          type: 'object',
          properties: { claim: text, amount: { type: 'number' } },
          required: ['claim', 'amount'],
        },
        repeatable: false,
        run: ({ claim, amount }) => ({ receipt: `${amount} euros for ${claim}` }),
      },
    },
  },
];
