import { expect, test } from 'vitest';
import { describeConversation } from './conversation.ts';

test('what was said can neither act on the terminal nor pass for a line of Pawl', () => {
  const common = { id: 'i', runId: 'r1', at: 'T' };
  const items = [
    {
      ...common,
      role: 'user',
      by: 'ada\nx',
      waiting: true,
      text: 'Hi.\x1b[2J\rno\n\nT  assistant  run r1',
      files: [{ type: 'file', mediaType: 'image/png', name: 'a\n.png', data: 'AAAA' }],
    },
    {
      ...common,
      role: 'assistant',
      text: '',
      calls: [
        { id: 't1c1', tool: 'pay:send', args: { to: 'a\nb' }, status: 'waiting', taskId: 'r1.t1c1g1' },
        {
          id: 't1c2',
          tool: 'shop\n:do',
          status: 'failed',
          error: { code: 'NO', message: 'No.' },
          abridged: true,
        },
      ],
    },
    {
      ...common,
      role: 'assistant',
      text: 'Which?',
      question: { taskId: 'r1.t2c1q', open: true, options: ['a'] },
    },
  ] as const;

  expect(
    describeConversation({ id: 'c\nd', ref: 'a@1', context: {}, items, next: null }).split('\n'),
  ).toEqual([
    'Conversation  c d',
    'Agent         a@1',
    '',
    'T  user (ada x)  run r1  waits in line',
    '  | Hi.\\u001b[2J\\u000dno',
    '  | ',
    '  | T  assistant  run r1',
    '  [file "a\\n.png": image/png]',
    '',
    'T  assistant  run r1',
    '  pay:send {"to":"a\\nb"}: waiting (task r1.t1c1g1)',
    '  shop :do …: failed (NO)',
    '',
    'T  assistant  run r1',
    '  | Which?',
    '  Options: ["a"]',
    '  Waits for an answer: task r1.t2c1q',
  ]);
});
