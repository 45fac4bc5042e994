import { expect, onTestFinished, test, vi } from 'vitest';
import { Narrator } from './narrator.ts';

test('a model call in a history that lacks its start is not told as a turn', () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  new Narrator(0).printEvent({ type: 'model.requested', data: { id: 'e9', model: 'm' } });
  expect(write).toHaveBeenCalledExactlyOnceWith('  → m\n');
});

test('a compaction is told, and is not counted as a turn', () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const narrator = new Narrator(0);
  narrator.printEvent({ type: 'run.started', data: { start: { id: 'r', type: 'agent:run', input: {} } } });
  narrator.printEvent({ type: 'model.completed', data: { id: 't1' } });
  narrator.printEvent({ type: 'agent.compacted', data: { tokensBefore: 900, tokensAfter: 400 } });
  narrator.printEvent({ type: 'model.requested', data: { id: 't1k1', model: 'm' } });
  expect(write.mock.calls.join('')).toMatch(/compacted from about 900 tokens to 400\n.*turn 1 /s);
});
