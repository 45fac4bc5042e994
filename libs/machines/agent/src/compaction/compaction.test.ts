import { expect, test } from 'vitest';
import { drive, types } from '../../../../kernel/src/run.fixture.ts';
import { ending, loop, RESULT, setUp, tool, turn } from '../loop.fixture.ts';
import { agent } from '../machine.ts';
import { historyOf } from './view.ts';

const PAY = { name: 'pay__send', args: { amount: 900 } };
const DIGEST = { role: 'user', number: 0, text: 'd'.repeat(5000), digest: { summary: '', actions: [] } };
const COMPACTED = turn({
  compaction: {
    tokensBefore: 9,
    tokensAfter: 4,
    transcript: { before: [], promptNumber: 7, after: [DIGEST] },
  },
});
const shown = ({ run }) => agent.modelCall(run.state).request.messages;

test('a compaction is no turn: it is paid for, and the model is asked again under a new id', () => {
  const driven = loop({ maxIterations: 1 });
  const events = driven.settle('t1', COMPACTED);
  expect(types(events)).toEqual(['model.completed', 'agent.compacted', 'model.requested']);
  expect(driven.settle(events.at(-1).data.id, COMPACTED).at(-1).data.id).toBe('t1k2');
  expect(ending(driven.settle('t1k2', turn({ text: 'Hi.' })))).toBe('run.completed');
  expect(driven.run.usage).toEqual({ inputTokens: 270, outputTokens: 30 });
});

test('a compaction that uses up the budget ends the run', () => {
  expect(ending(loop({ maxTotalTokens: 100 }).settle('t1', COMPACTED))).toBe('AGENT_TOKEN_BUDGET');
});

test('the model is shown the compaction and what follows it, while the history stays whole', () => {
  const driven = loop({});
  driven.settle('t1', turn({ calls: [PAY] }));
  driven.settle('t1c1', RESULT);
  driven.settle('t2', COMPACTED);
  driven.settle('t2k1', turn({ calls: [PAY] }));
  expect(driven.settle('t2c1', RESULT).at(-1).data.id).toBe('t3');

  expect(shown(driven)).toMatchObject([
    { text: 'Go.', number: 7 },
    DIGEST,
    { role: 'assistant' },
    { role: 'tool' },
  ]);
  expect(historyOf(driven.run).messages).toHaveLength(5);
});

test('a run that is refused after a compaction leaves excerpts of its results, and its whole digest', () => {
  const driven = loop({});
  driven.settle('t1', COMPACTED);
  driven.settle('t1k1', turn({ calls: [PAY] }));
  driven.settle('t1c1', { ok: true, value: 'r'.repeat(9000) });
  driven.settle('t2', { ok: false, error: { code: 'LLM_ERROR', reason: 'context_too_long', message: '' } });

  const [, digest, , { results }] = shown(driven);
  expect(digest).toEqual(DIGEST);
  expect(results).toMatchObject([{ content: expect.stringContaining('7000 of 9000'), shortened: true }]);
  expect(historyOf(driven.run).messages[2].results[0].content).toHaveLength(9000);
});

test('a result says whether its call can have taken effect, and the whole of a long one is kept', () => {
  const tools = [tool('pay:send'), { ...tool('pay:list'), readOnly: true }];
  const driven = drive(agent, { setup: setUp({ parallelToolCalls: true }, tools) });
  const named = (name, args = {}) => ({ name, args });
  driven.settle(
    't1',
    turn({ calls: [PAY, PAY, named('pay__list'), named('bank__rob'), named('pawl__recall', { ref: '1' })] }),
  );
  driven.settle('t1c1', { ok: true, value: 'r'.repeat(100_001) });
  driven.settle('t1c2', { ok: false, error: { code: 'TOOL_OUTCOME_UNKNOWN', message: '' } });
  driven.settle('t1c3', RESULT);
  driven.settle('t1c5', RESULT);

  expect(shown(driven)[2].results.map((result) => ({ ...result, content: undefined }))).toEqual([
    { isError: false, shortened: true },
    { isError: true, outcomeUnknown: true },
    { isError: false, effectless: true },
    { isError: true, effectless: true },
    { isError: false, effectless: true },
  ]);
  expect(historyOf(driven.run).uncut(2, 0)).toHaveLength(100_001);
});
