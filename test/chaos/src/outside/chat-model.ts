import { setTimeout as sleep } from 'node:timers/promises';
import type { Reply, SeenRequest } from '@pawl/fake-providers';
import { CHAT_AGENTS, idsIn, lineOf, WINDOW_TOKENS } from '../chats.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { callsOf } from '../scenarios.ts';

const THINKING_MS = 300;
const ANSWER = 'Here is all that I have found. '.repeat(60);
const TOO_LONG = { status: 400, body: { error: { code: 'context_length_exceeded', message: 'Too long.' } } };

/** A summary is asked for without tools. */
export function isChatRequest({ tools }: SeenRequest): boolean {
  return tools.length === 0 || tools.some(({ name }) => name === 'pawl__ask');
}

/** The model of the conversations. It makes calls for the latest message, and answers when it has their results. */
export async function playChat({ system, tools, messages }: SeenRequest, ledger: Ledger): Promise<Reply> {
  const texts = messages.flatMap((message) =>
    message.role === 'tool' ? message.results.map(({ content }) => content) : message.text,
  );
  const tokens = Math.floor([system, JSON.stringify(tools), ...texts].join('').length / 3);
  const isSummary = tools.length === 0;
  const latest = idsIn(messages).at(-1) ?? '';
  const isRefused = latest.startsWith(CHAT_AGENTS.unsized) && tokens > WINDOW_TOKENS;
  ledger.chatRequests.push({ isSummary, tokens, messages });
  if (isRefused) return TOO_LONG;

  await sleep(THINKING_MS);
  if (isSummary) return { text: 'They talked.' };
  if (messages.at(-1)?.role !== 'user') return { text: ANSWER };
  if (lineOf(latest)?.isUnclear) {
    ledger.questions.add(latest);
    return { calls: [{ name: 'pawl__ask', args: { question: latest } }] };
  }
  return {
    calls: callsOf(latest, 1).map(({ tool, name }) => ({
      name: tool.replace(':', '__'),
      args: { call: name },
    })),
  };
}
