import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { startFakeProvider, type Reply, type SeenRequest } from '@pawl/fake-providers';
import type { Chance } from '../chance.ts';
import type { Execution, Ledger } from '../ledger/ledger.ts';
import { callsOf, receiptOf, RECEIPTS, scenarioOf, toolOf, turnName } from '../scenarios.ts';
import { isChatRequest, playChat } from './chat-model.ts';

/** The two systems that Pawl calls: a scripted provider, and the shop behind the connector. */
export interface Outside {
  readonly modelUrl: string;
  readonly shopUrl: string;
  close(): Promise<void>;
}

type Request = Pick<Execution, 'call' | 'by' | 'key'>;
/** Notes a request, takes its time over it, and says whether it worked. */
type Serve = (request: Request) => Promise<boolean>;

/** Calls take long enough for faults to find some in flight. */
const LONGEST_CALL_MS = 800;
const LONGEST_PAYMENT_MS = 3000;

export async function startOutside(ledger: Ledger, chance: Chance): Promise<Outside> {
  const serve: Serve = async (request) => {
    const { call } = request;
    const failed = scenarioOf(call).flaky === true && !ledger.executions.has(call);
    ledger.note({ ...request, at: Date.now(), failed });
    await sleep(chance.between(0, toolOf(call) === 'shop:pay' ? LONGEST_PAYMENT_MS : LONGEST_CALL_MS, call));
    return !failed;
  };
  const model = await startFakeProvider({
    reply: (request) => (isChatRequest(request) ? playChat(request, ledger) : playTurn(request, serve)),
  });
  // A request that breaks off midway came from a process that was killed, and never took effect.
  const shop = createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
    playShop(request, response, serve).catch(() => response.destroy());
  });
  await once(shop.listen(0, '127.0.0.1'), 'listening');
  return {
    modelUrl: model.baseURL('openai'),
    shopUrl: `http://127.0.0.1:${(shop.address() as AddressInfo).port}`,
    async close() {
      shop.close().closeAllConnections();
      await model.close();
    },
  };
}

/** Each process has its own name as its API key. */
async function playTurn({ messages, headers, body }: SeenRequest, serve: Serve): Promise<Reply> {
  const prompt = messages.find((message) => message.role === 'user')?.text ?? '';
  const turn = messages.filter(({ role }) => role === 'assistant').length + 1;
  const worked = await serve({
    call: turnName(prompt, turn),
    by: headers.authorization?.replace('Bearer ', '') ?? '',
    key: createHash('sha256').update(JSON.stringify(body)).digest('hex'),
  });
  if (!worked) return { status: 503 };

  const calls = callsOf(prompt, turn).map(({ tool, name }) => ({
    name: tool.replace(':', '__'),
    args: { [tool === 'agent:helper' ? 'prompt' : 'call']: name },
  }));
  if (calls.length > 0) return { calls };
  const results = messages.flatMap((message) => (message.role === 'tool' ? message.results : []));
  return { text: results.flatMap(({ content }) => content.match(RECEIPTS) ?? content).join('') };
}

async function playShop(incoming: IncomingMessage, response: ServerResponse, serve: Serve): Promise<void> {
  const request = (await json(incoming)) as Request;
  if (await serve(request)) response.end(receiptOf(request.call));
  else response.writeHead(503).end('The shop is closed for a moment.');
}
