import type { JsonObject, Message, ModelRequest, ModelResponse } from '@pawl/kernel';
import type { Provider } from '@pawl/providers';

type Turn = Pick<ModelResponse, 'text' | 'calls'>;

interface Order {
  readonly orderId: string;
  readonly item: string;
  readonly price: number;
  readonly shipping: number;
}

interface Search {
  readonly results: readonly [{ readonly path: string }];
}

interface Refund {
  readonly refundId: string;
  readonly amount: number;
}

const CHARS_PER_TOKEN = 4;

/** Plays the refund agent's model. Its steps are fixed; every fact in them is from the prompt or a tool. */
export const scriptedModel: Provider = {
  generate(request) {
    const failed = resultsIn(request.messages).find(({ isError }) => isError);
    if (failed) {
      const message = `The script has no turn for a tool's error: ${failed.content}`;
      return Promise.resolve({ ok: false, error: { code: 'LLM_ERROR', message } });
    }
    const turn = nextTurn(request);
    const usage = { inputTokens: estimateTokens(request), outputTokens: estimateTokens(turn) };
    return Promise.resolve({
      ok: true,
      usage,
      value: { ...turn, usage, raw: null, finishReason: 'scripted' },
    });
  },
};

function nextTurn({ messages }: ModelRequest): Turn {
  const results = resultsIn(messages).map(({ content }): unknown => JSON.parse(content));
  const [order, search, refund] = results as [Order?, Search?, Refund?];

  if (!order || !search) {
    const prompt = messages[0]?.role === 'user' ? messages[0].text : '';
    return calling('I will look up the order and the rule.', {
      orders__lookup: { orderId: /A-\d+/.exec(prompt)?.[0] },
      kb__search: { query: 'arrived cracked', limit: 1 },
    });
  }

  const rule = search.results[0].path;
  if (!refund) {
    return calling('The handbook gives a full refund.', {
      orders__refund: { orderId: order.orderId, amount: order.price + order.shipping, reason: rule },
    });
  }

  const text = [
    `I am sorry that your ${order.item.toLowerCase()} arrived cracked.`,
    `By our handbook (${rule}), I have refunded ${refund.amount} euros, as refund ${refund.refundId}.`,
  ].join('\n');
  return { text, calls: [] };
}

function resultsIn(messages: readonly Message[]): { content: string; isError: boolean }[] {
  return messages.flatMap((message) => (message.role === 'tool' ? message.results : []));
}

function calling(text: string, calls: Record<string, JsonObject>): Turn {
  return { text, calls: Object.entries(calls).map(([name, args]) => ({ name, args })) };
}

function estimateTokens(value: object): number {
  return Math.ceil(JSON.stringify(value).length / CHARS_PER_TOKEN);
}
