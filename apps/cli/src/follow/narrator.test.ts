import { expect, onTestFinished, test, vi } from 'vitest';
import { Narrator } from './narrator.ts';

test('a model call in a history that lacks its start is not told as a turn', () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  new Narrator(0).printEvent({ type: 'model.requested', data: { id: 'e9', model: 'm' } });
  expect(write).toHaveBeenCalledExactlyOnceWith('  → m\n');
});
