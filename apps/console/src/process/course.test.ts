import { expect, test } from 'vitest';
import { boundary, many, timer } from '../../../../libs/machines/bpmn/reader/src/model.fixture.ts';
import { begin, work } from '../../../../libs/machines/bpmn/reader/src/run.fixture.ts';
import { courseOf } from './course.ts';

test('the tokens are the same from the whole history as from a snapshot and the rest', async () => {
  const process = await begin([work('a', many(undefined, { count: 3 })), boundary('t', 'a', timer('PT1H'))], {
    n: 1,
  });
  const [snapshot, missing] = [process.run.state, process.events.length];
  const { events } = process.finish('a');
  for (const { tokens, variables } of [courseOf(events, null), courseOf(events.slice(missing), snapshot)]) {
    expect([Object.fromEntries(tokens), Object.fromEntries(variables)]).toEqual([{ p: 1, a: 2 }, { n: 1 }]);
  }
});
