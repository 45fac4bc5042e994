import { expect, test } from 'vitest';
import { auditChats } from './audit-chats.ts';
import { isViolation } from './finding.ts';
import { Ledger } from './ledger.ts';

const [FIRST, SKIPPED, LATER] = ['chat-1-m0', 'chat-1-m1', 'chat-1-m3'];
const CALL = `${FIRST}/t1c1`;
const user = (id) => ({ role: 'user', text: `#${id}#` });
const called = (args, content) => [
  { role: 'assistant', text: '', calls: [{ args }] },
  { role: 'tool', results: [{ content }] },
];

/** Audits a flawless conversation, after `plant` has tampered with it. */
function violations(plant) {
  const ledger = new Ledger();
  const runs = new Map();
  for (const id of [FIRST, SKIPPED, LATER]) {
    ledger.messages.set(id, 100);
    const answeredBy = id === SKIPPED ? FIRST : undefined;
    runs.set(id, { id, status: 'completed', endedAt: new Date(200).toISOString(), answeredBy });
  }
  ledger.note({ call: CALL });
  const messages = [user(FIRST), ...called({ call: CALL }, 'Done.'), user(LATER)];
  ledger.chatRequests.push({ tokens: 100, messages });
  const evidence = { runs, results: new Map(runs), histories: new Map() };
  plant({ ledger, messages, ...evidence });
  return auditChats(ledger, evidence)
    .filter(isViolation)
    .map(({ label }) => label);
}

test('a flawless conversation has no violation', () => {
  expect(violations(() => {})).toEqual([]);
});

test.each([
  ['messages with an unexpected ending', ({ runs }) => (runs.get(SKIPPED).status = 'cancelled')],
  ['messages with an unexpected ending', ({ runs }) => (runs.get(LATER).status = 'failed')],
  ['results of messages missing or different on PAWL_RESULTS', ({ results }) => results.delete(SKIPPED)],
  ['messages lost', ({ messages }) => messages.shift()],
  ['messages heard twice, or though skipped', ({ messages }) => messages.push(user(LATER))],
  ['messages heard twice, or though skipped', ({ messages }) => messages.unshift(user(SKIPPED))],
  ['messages taken by a run that had ended', ({ ledger }) => ledger.messages.set(SKIPPED, 201)],
  [
    'runs that began a call after their interruption',
    ({ histories }) => histories.set(LATER, [{ type: 'run.interrupted' }, { type: 'tool.requested' }]),
  ],
  [
    'calls cut off by an interruption',
    ({ messages }) => messages.push(...called({}, 'TOOL_OUTCOME_UNKNOWN')),
  ],
  [
    'questions with two answers',
    ({ messages }) => messages.push(...['A', 'B'].flatMap((answer) => called({ question: LATER }, answer))),
  ],
  ['requests that lack a call which took effect', ({ messages }) => messages.splice(1, 2)],
  ['requests past contextTokens', ({ ledger }) => (ledger.chatRequests[0].tokens = 9000)],
])('a planted case of %s is a violation', (label, plant) => {
  expect(violations(plant)).toEqual([label]);
});
