// This shop is in memory and has one customer. A real one finds the customer in `call.context`, which their token sets.

const orders = [
  { orderId: 'A-1042', item: 'Stoneware teapot', paid: 42 },
  { orderId: 'A-1043', item: 'Stoneware jug', paid: 28 },
];

/** By order. Each has the idempotency key of its call, so that a call which is repeated pays once. */
const refunds = new Map();

export default {
  namespace: 'orders',
  operations: {
    list: {
      description: "Gives the customer's orders, with what was paid in euros.",
      input: { type: 'object' },
      readOnly: true,
      run: () => orders.map((order) => ({ ...order, refunded: refunds.has(order.orderId) })),
    },

    refund: {
      description: 'Pays an order back in full.',
      input: {
        type: 'object',
        properties: {
          orderId: { type: 'string' },
          reason: { type: 'string', description: 'What the photo shows, for the approver.' },
        },
        required: ['orderId', 'reason'],
      },
      repeatable: true,
      run({ orderId }, { idempotencyKey }) {
        const order = orders.find((each) => each.orderId === orderId);
        if (!order) throw toolError('NO_SUCH_ORDER', `There is no order ${orderId}.`);
        if ((refunds.get(orderId) ?? idempotencyKey) !== idempotencyKey)
          throw toolError('ALREADY_REFUNDED', `Order ${orderId} has been refunded already.`);
        refunds.set(orderId, idempotencyKey);
        return { orderId, amount: order.paid };
      },
    },
  },
};

/** An error with this name and a code goes to the model, and to the page. */
function toolError(code, message) {
  return Object.assign(new Error(message), { name: 'ToolError', code });
}
