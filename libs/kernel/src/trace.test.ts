import { expect, test } from 'vitest';
import { readTraceContext } from './trace.ts';

const TRACE = 'a1'.repeat(16);
const SPAN = 'b2'.repeat(8);
const traceparent = `00-${TRACE}-${SPAN}-01`;

test('a later version is read as far as this one goes', () => {
  const sent = { traceparent: `01-${TRACE}-${SPAN}-01-more`, tracestate: 'shop=1,pay=2' };
  expect(readTraceContext(sent)).toEqual({ traceparent, tracestate: 'shop=1,pay=2' });
});

test.each([
  '',
  'nonsense',
  `${traceparent}-more`,
  `${traceparent}\n`,
  `${traceparent}, ${traceparent}`,
  traceparent.toUpperCase(),
  `ff-${TRACE}-${SPAN}-01`,
  `00-${'0'.repeat(32)}-${SPAN}-01`,
  `00-${TRACE}-${'0'.repeat(16)}-01`,
  7,
])('the traceparent %j is ignored, and its tracestate with it', (malformed) => {
  expect(readTraceContext({ traceparent: malformed, tracestate: 'shop=1' })).toBeUndefined();
});

test.each(['', 'a=1\r\nb: 2', `a=${'1'.repeat(511)}`, 7])('the tracestate %j is left out', (tracestate) => {
  expect(readTraceContext({ traceparent, tracestate })).toEqual({ traceparent });
});
