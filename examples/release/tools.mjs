const version = { type: 'string' };

export default {
  namespace: 'firmware',
  operations: {
    bench: {
      description: 'Runs a version on the test bench of one model.',
      input: {
        type: 'object',
        properties: { version, model: { type: 'string' } },
        required: ['version', 'model'],
      },
      run: ({ model }) => ({ model, passed: true }),
    },
    publish: {
      description: 'Offers a version to every device.',
      input: { type: 'object', properties: { version, notes: { type: 'string' } }, required: ['version'] },
      repeatable: false,
      run: ({ version }) => `${version} is out.`,
    },
  },
};
