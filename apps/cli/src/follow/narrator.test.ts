import { expect, test, vi } from 'vitest';
import { say } from '../terminal/output.ts';
import { Narrator } from './narrator.ts';

vi.mock('../terminal/output.ts');

test('a model call in a history that lacks its start is not told as a turn', () => {
  new Narrator(0).tell({ type: 'model.requested', data: { id: 'e9', model: 'm' } });
  expect(say).toHaveBeenCalledExactlyOnceWith('  → m', undefined);
});
