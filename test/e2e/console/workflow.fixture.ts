const halt = (status, result_from?) => ({ kind: 'halt', status, result_from });
const from = (key, pointer?) => ({ $from: key, pointer });

/** Looks up each order, and asks a person if the claim is large. */
const CLAIMS = {
  start: 'look_up',
  nodes: {
    look_up: {
      kind: 'foreach',
      items: from('orders'),
      body: {
        start: 'order',
        nodes: {
          order: {
            ...{ kind: 'tool', server: 'orders', tool: 'lookup', args: { orderId: from('item') } },
            ...{ writes: 'order', edges: { ok: 'price' } },
          },
          price: { kind: 'assign', value: from('order', '/price'), writes: 'price', edges: { ok: 'found' } },
          found: halt('completed', 'price'),
        },
      },
      writes: 'prices',
      edges: { ok: 'size', error: 'give_up' },
    },
    size: {
      kind: 'branch',
      cases: [{ when: { op: 'gt', key: 'claimed', value: 50 }, goto: 'review' }],
      default: 'settled',
    },
    review: {
      kind: 'human',
      approvers: ['finance'],
      payload: { question: 'How much do we pay?', claimed: from('claimed') },
      timeout_ms: 86_400_000,
      writes: 'claimed',
      edges: { replied: 'size', timeout: 'give_up' },
    },
    settled: halt('completed', 'claimed'),
    give_up: halt('refused'),
  },
};

export const BOARD = { orders: ['A-1042', 'A-1042'], claimed: 76 };

/** Publishes it as some editors save a file: with a byte order mark and CRLF. */
export function publishClaims(world) {
  const source = `\uFEFF${JSON.stringify(CLAIMS, null, 2).replaceAll('\n', '\r\n')}`;
  return world.pawl.publish({ file: 'claims.json', source });
}
