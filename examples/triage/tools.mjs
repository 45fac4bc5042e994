const report = { type: 'object', properties: { flat: { type: 'string' } }, required: ['flat'] };

export default {
  namespace: 'building',
  operations: {
    callOut: {
      description: 'Sends the tradesperson on call to a flat.',
      input: report,
      run: ({ flat, trade }) => `A ${trade} is on the way to ${flat}.`,
    },
    write: {
      description: "Puts a note in a tenant's mailbox.",
      input: report,
      run: ({ flat, text }) => `To ${flat}: ${text}`,
    },
  },
};
