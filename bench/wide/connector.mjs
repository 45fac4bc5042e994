// The tool of every feature. Its answer depends on all of its input, so a wrong or cut value shows.
import { createHash } from 'node:crypto';

export const digest = (value) => createHash('sha256').update(JSON.stringify(value)).digest('hex');

export default {
  namespace: 'wide',
  operations: {
    digest: {
      description: 'Gives the digest of a value.',
      input: { type: 'object', properties: { value: {} }, required: ['value'] },
      run: ({ value }) => ({ digest: digest(value) }),
    },
  },
};
