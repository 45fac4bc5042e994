// A connector is a plain object. This one keeps its shop in memory: put your own system behind it.

const orders = new Map([
  ['A-1042', { item: 'Stoneware teapot', price: 38, shipping: 4, daysSinceDelivery: 3, daysLate: 0 }],
  ['A-1077', { item: 'Carbon steel pan', price: 54, shipping: 6, daysSinceDelivery: 45, daysLate: 2 }],
]);

/** By idempotency key, so that a call which is repeated pays once. */
const refunds = new Map();

const orderId = { type: 'string', description: 'The order number, such as A-1042.' };

export default {
  namespace: 'orders',
  operations: {
    lookup: {
      description: 'Gives what was ordered, what was paid in euros, and when it was delivered.',
      input: { type: 'object', properties: { orderId }, required: ['orderId'] },
      run: ({ orderId }) => find(orderId),
    },

    refund: {
      description: 'Pays money back to the customer.',
      input: {
        type: 'object',
        properties: {
          orderId,
          amount: { type: 'number', minimum: 0.01, description: 'In euros.' },
          reason: { type: 'string', description: 'The rule that allows it, for the approver.' },
        },
        required: ['orderId', 'amount', 'reason'],
      },
      run({ orderId, amount }, { idempotencyKey }) {
        if (refunds.has(idempotencyKey)) return refunds.get(idempotencyKey);

        const { price, shipping, refunded } = find(orderId);
        const left = price + shipping - refunded;
        if (amount > left) throw toolError('TOO_MUCH', `At most ${left} euros can still be refunded.`);

        const refund = { refundId: `R-${refunds.size + 1}`, orderId, amount };
        refunds.set(idempotencyKey, refund);
        return refund;
      },
    },
  },
};

function find(orderId) {
  if (!orders.has(orderId)) throw toolError('NO_SUCH_ORDER', `There is no order ${orderId}.`);
  const earlier = [...refunds.values()].filter((refund) => refund.orderId === orderId);
  return { orderId, ...orders.get(orderId), refunded: earlier.reduce((sum, { amount }) => sum + amount, 0) };
}

/** An error with this name and a code goes to the model. Any other is retried. */
function toolError(code, message) {
  return Object.assign(new Error(message), { name: 'ToolError', code });
}
