import { expect, test } from 'vitest';
import { readEvents } from '../../../libs/sdk/client/src/event-stream.ts';
import { onStoresOrDbos } from '../world.fixture.ts';

onStoresOrDbos('live text', (world) => {
  test('arrives while the turn is under way, starts again with a retry, and ends with the run', async () => {
    const pieces = [];
    let listening = false;
    const heard = (count) => expect.poll(() => pieces).toHaveLength(count);
    const turns = [
      { text: 'Lost one', midway: () => heard(1).then(() => Promise.reject(new Error('Cut.'))) },
      { text: 'On Friday.', midway: () => heard(2) },
    ];
    const agent = await world.agent({}, () =>
      expect
        .poll(() => listening)
        .toBe(true)
        .then(() => turns.shift()),
    );
    const run = await world.begin(agent);
    const url = `${world.pawl.url}/v1/runs/${run.id}/text`;

    const { body } = await fetch(url);
    listening = true;
    for await (const piece of readEvents(body)) pieces.push(piece);

    const [{ effectId }] = pieces;
    expect(pieces).toEqual([
      { effectId, attempt: 1, offset: 0, text: 'Lost' },
      { effectId, attempt: 2, offset: 0, text: 'On Fr' },
      { effectId, attempt: 2, offset: 5, text: 'iday.' },
    ]);
    expect((await world.end(run)).output.text).toBe('On Friday.');
    expect(JSON.stringify(await world.pawl.runs.journal(run.id))).not.toContain('Lost');
    expect((await fetch(url)).status).toBe(204);
  });

  test('reaches the client, which stops when the run has ended', async () => {
    let text = '';
    // Until the client has heard something, each turn is paused and the next is asked for.
    const midway = () =>
      expect
        .poll(() => text, { timeout: 300 })
        .not.toBe('')
        .catch(() => undefined);
    const agent = await world.agent({ maxIterations: 50 }, () => ({
      text: 'abab',
      midway,
      stop: text ? undefined : 'paused',
    }));
    const run = await world.begin(agent);
    for await (const piece of world.pawl.runs.text(run.id)) text += piece.text;
    expect(text).toMatch(/^(ab){2,}$/);
    expect((await world.pawl.runs.get(run.id)).status).toBe('completed');
  });

  test('can be turned off, and then no stream is asked for', async () => {
    await world.stop();
    await world.start(undefined, { config: { liveText: false } });
    const agent = await world.agent({}, [{ text: 'Whole.' }]);
    expect((await world.run(agent)).output.text).toBe('Whole.');
    expect(world.requests(agent)[0].body).not.toHaveProperty('stream');
  });
});
