// The tools of the trial. Each execution reports to the harness, which decides how it goes.

async function run({ call }, { idempotencyKey, signal }) {
  const response = await fetch(process.env.CHAOS_SHOP_URL, {
    method: 'POST',
    body: JSON.stringify({ call, key: idempotencyKey, by: process.env.CHAOS_PROCESS }),
    signal,
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

const input = { type: 'object', properties: { call: { type: 'string' } }, required: ['call'] };

export default {
  namespace: 'shop',
  operations: {
    look: { description: 'Looks something up.', input, run },
    ship: { description: 'Ships an order, once a person has approved.', input, run },
    pay: { description: 'Pays, where no key protects against a repeat.', input, run, repeatable: false },
  },
};
