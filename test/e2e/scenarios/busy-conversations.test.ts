import { describe, expect, test } from 'vitest';
import { calling, delegate, DONE, hanging, onEveryHost, pay, shop } from '../world.fixture.ts';

const TOOLS = { allowedToolNamespaces: ['shop', 'pay'] };
const ask = (question, options?) => ({ name: 'pawl__ask', args: { question, options } });

/** A model's turn that lasts until `give` is called. */
function withheld(turn) {
  let give;
  const given = new Promise((resolve) => (give = () => resolve(turn)));
  return { turn: () => given, give };
}

onEveryHost('a conversation', (world) => {
  /** The model takes these turns, in the order of its requests. It reasons, so the provider checks the prefix. */
  const agentOf = (fields, turns) => {
    const left = [...turns];
    return world.agent({ ...TOOLS, ...fields }, async (seen) => {
      const turn = left.shift() ?? DONE;
      return { reasoning: 'Hm.', ...(typeof turn === 'function' ? await turn(seen) : turn) };
    });
  };
  const say = (agent, prompt, rest = {}) =>
    world.begin(agent, { conversationId: agent, input: { prompt }, ...rest });
  /** The last request, as the texts of its messages and the contents of its results. */
  const heard = (agent) =>
    world
      .requests(agent)
      .at(-1)
      .messages.flatMap(({ text, results = [] }) =>
        [...results.map(({ content }) => content), text || []].flat(),
      )
      .join('\n');
  const asked = (agent, count) => expect.poll(() => world.requests(agent)).toHaveLength(count);
  const listed = async (agent) => (await world.pawl.runs.list({ conversationId: agent })).items;

  describe('a message that joins the run in progress', () => {
    test('reaches its model at the next turn, in order, and is answered with that run', async () => {
      const agent = await agentOf({}, [calling(shop('a'))]);
      const release = world.hold('a');
      const run = await say(agent, 'Send it.');
      await expect.poll(() => world.tags).toEqual(['a']);

      const joining = { whenBusy: 'join', id: `${agent}-2` };
      expect((await say(agent, 'In blue.', joining)).id).toBe(run.id);
      expect((await say(agent, 'In blue.', joining)).id).toBe(run.id);
      await say(agent, 'And gift-wrapped.', { whenBusy: 'join' });
      release();

      expect((await world.end(run)).output.text).toBe('Done.');
      expect(heard(agent)).toMatch(/^Send it\.\s+did a\s+In blue\.\s*And gift-wrapped\.$/);
      expect(await world.end(joining)).toMatchObject({ answeredBy: run.id, output: { text: 'Done.' } });
      expect(await listed(agent)).toMatchObject([{ id: run.id }]);
    });

    test('gets another turn if the model was writing its answer, even at the turn cap', async () => {
      const { turn, give } = withheld({ text: 'Red it is.' });
      const agent = await agentOf({ maxIterations: 1 }, [turn, { text: 'Blue it is.' }]);
      const run = await say(agent, 'Red.');
      await asked(agent, 1);
      await say(agent, 'No, blue.', { whenBusy: 'join' });
      give();

      expect((await world.end(run)).output.text).toBe('Blue it is.');
      expect(heard(agent)).toBe('Red.\nRed it is.\nNo, blue.');
    });

    test('is heard exactly once, however close to the end of that run it comes', async () => {
      const agent = await agentOf({}, []);
      const prompts = Array.from({ length: 12 }, (_, index) => `Message ${index}.`);
      const runs = [];
      for (const prompt of prompts) runs.push(await say(agent, prompt, { whenBusy: 'join' }));
      for (const run of runs) expect((await world.end(run)).status).toBe('completed');
      expect(heard(agent).match(/Message \d+\./g)).toEqual(prompts);
    });

    test('stays in the conversation if that run is cancelled before its model has heard it', async () => {
      const agent = await agentOf({}, [hanging]);
      const run = await say(agent, 'Red.');
      await asked(agent, 1);
      const joining = { whenBusy: 'join', id: `${agent}-2` };
      await say(agent, 'No, blue.', joining);
      await world.pawl.runs.cancel(run.id);

      expect((await world.end(joining)).status).toBe('cancelled');
      await world.end(await say(agent, 'Well?'));
      expect(heard(agent)).toContain('No, blue.');
    });

    test('with skip, is dropped while a run is in progress, and starts one when none is', async () => {
      const { turn, give } = withheld(DONE);
      const agent = await agentOf({}, [turn]);
      const alert = (count) => say(agent, `Alert ${count}.`, { whenBusy: 'skip' });
      const run = await alert(1);
      expect([(await alert(2)).id, (await alert(3)).id]).toEqual([run.id, run.id]);
      give();
      await world.end(run);

      const next = await world.end(await alert(4));
      expect(heard(agent)).toBe('Alert 1.\nDone.\nAlert 4.');
      expect((await listed(agent)).map(({ id }) => id)).toEqual([next.id, run.id]);
    });

    test('needs a conversation', async () => {
      await expect(world.begin('any', { whenBusy: 'join' })).rejects.toThrow(
        'whenBusy needs a conversationId',
      );
    });
  });

  describe('a message that interrupts', () => {
    const interrupt = (agent, prompt = 'Stop.') => say(agent, prompt, { whenBusy: 'interrupt' });

    test('ends a run whose model is writing, and the next one knows what it was asked', async () => {
      const agent = await agentOf({}, [hanging]);
      const run = await say(agent, 'Red.');
      await asked(agent, 1);

      expect((await world.end(await interrupt(agent, 'No, blue.'))).status).toBe('completed');
      expect((await world.end(run)).status).toBe('cancelled');
      expect(heard(agent)).toMatch(/^Red\.\n.*cancelled.*\nNo, blue\.$/);
    });

    test('lets the call in flight finish, and makes no other', async () => {
      const agent = await agentOf({ maxIterations: 1 }, [calling(shop('a'), shop('b'))]);
      const release = world.hold('a');
      const run = await say(agent, 'Both.');
      await expect.poll(() => world.tags).toEqual(['a']);
      const next = await interrupt(agent);
      expect((await world.pawl.runs.get(run.id)).status).toBe('running');
      release();

      await world.end(next);
      expect(await world.end(run)).toMatchObject({ status: 'cancelled' });
      expect(world.tags).toEqual(['a']);
      expect(world.results(agent)).toEqual(['did a', expect.stringContaining('TOOL_NOT_RUN')]);
    });

    test('withdraws an approval at once, even while another call finishes', async () => {
      const agent = await agentOf({ approvalNamespaces: ['pay'] }, [calling(shop('a'), pay('b'))]);
      const release = world.hold('a');
      const run = await say(agent, 'Pay.');
      const [task] = await world.tasks(run);
      await expect.poll(() => world.tags).toEqual(['a']);
      const next = await interrupt(agent);
      await expect(world.pawl.tasks.approve(task.id)).rejects.toMatchObject({ code: 'TASK_CLOSED' });
      release();

      await world.end(next);
      expect(world.tags).toEqual(['a']);
    });

    test('is no way round the review of a call that has run', async () => {
      const agent = await agentOf({ approvalNamespaces: ['pay'], approvalMode: 'after' }, [
        calling(pay('a')),
      ]);
      const release = world.hold('a');
      const run = await say(agent, 'Pay.');
      await expect.poll(() => world.tags).toEqual(['a']);
      const next = await interrupt(agent);
      release();

      const [task] = await world.tasks(run);
      await world.pawl.tasks.approve(task.id);
      expect((await world.end(run)).status).toBe('cancelled');
      expect((await world.end(next)).status).toBe('completed');
    });

    test("lets a sub-agent's call finish too, and the next run knows of it", async () => {
      const child = await world.agent(TOOLS, [calling(pay('a'), pay('b'))]);
      const agent = await agentOf({ subAgents: [child] }, [calling(delegate(child))]);
      const release = world.hold('a');
      const run = await say(agent, 'Pay.');
      await expect.poll(() => world.tags).toEqual(['a']);
      const next = await interrupt(agent);
      await expect.poll(() => world.events({ id: `${run.id}~t1c1` }, 'run.interrupted')).toHaveLength(1);
      release();

      await world.end(next);
      expect(world.tags).toEqual(['a']);
      expect(JSON.parse(world.results(agent)[0]).calls).toMatchObject([
        { tool: 'pay:send', outcome: 'completed' },
      ]);
    });

    test('keeps every message of a burst, and answers the last', async () => {
      const agent = await world.agent({}, (seen) =>
        seen.messages.at(-1).text === 'Three.' ? DONE : hanging(seen),
      );
      const runs = [];
      for (const prompt of ['One.', 'Two.', 'Three.']) runs.push(await interrupt(agent, prompt));

      const ended = await Promise.all(runs.map((run) => world.end(run)));
      expect(ended.map(({ status }) => status)).toEqual(['cancelled', 'cancelled', 'completed']);
      const last = world.requests(agent).find(({ messages }) => messages.at(-1).text === 'Three.');
      expect(last.messages.filter(({ role }) => role === 'user').map(({ text }) => text)).toEqual([
        'One.',
        'Two.',
        'Three.',
      ]);
    });
  });

  describe("an agent's question", () => {
    const WHICH = calling(ask('Which order?', ['A-1', 'A-2']));

    test('is a task that outlasts a restart, and whose reply is the result', async () => {
      const agent = await agentOf({ askUser: true, approvalWhen: 'args.amount > 10' }, [WHICH]);
      const run = await world.begin(agent);
      const [task] = await world.tasks(run);
      expect(task).toMatchObject({
        kind: 'input',
        payload: { title: 'Which order?', options: ['A-1', 'A-2'] },
      });
      await world.restart();

      await world.pawl.tasks.reply(task.id, { value: 'Neither: A-3.' });
      expect((await world.end(run)).status).toBe('completed');
      expect(world.results(agent)).toEqual(['Neither: A-3.']);
    });

    test.each(['queue', 'join', 'interrupt'])(
      'is answered by the next message, with %s',
      async (whenBusy) => {
        const agent = await agentOf({ askUser: true }, [WHICH]);
        const run = await say(agent, 'Refund it.');
        await world.tasks(run);
        await say(agent, 'Alert.', { whenBusy: 'skip' });

        expect((await say(agent, 'A-2', { whenBusy })).id).toBe(run.id);
        expect((await world.end(run)).status).toBe('completed');
        expect(world.results(agent)).toEqual(['A-2']);
        expect(world.requests(agent)).toHaveLength(2);
      },
    );

    test('is answered by a message that was already waiting, which the model is told', async () => {
      const { turn, give } = withheld(WHICH);
      const agent = await agentOf({ askUser: true }, [turn]);
      const run = await say(agent, 'Refund it.');
      await asked(agent, 1);
      const early = await say(agent, 'It is A-2.');
      give();

      expect(await world.end(early)).toMatchObject({ status: 'completed', answeredBy: run.id });
      expect(JSON.parse(world.results(agent)[0])).toEqual({
        answer: 'It is A-2.',
        comment: expect.stringContaining('before the question'),
      });
    });

    test('is not asked while the model has yet to hear a message that joined', async () => {
      const { turn, give } = withheld(WHICH);
      const agent = await agentOf({ askUser: true }, [turn]);
      const run = await say(agent, 'Refund it.');
      await asked(agent, 1);
      await say(agent, 'It is A-2.', { whenBusy: 'join' });
      give();

      expect((await world.end(run)).status).toBe('completed');
      expect(await world.events(run, 'task.opened')).toEqual([]);
    });

    test("from a sub-agent is answered by the conversation's next message too", async () => {
      const child = await world.agent({ askUser: true }, [WHICH, DONE]);
      const agent = await agentOf({ subAgents: [child] }, [calling(delegate(child))]);
      const run = await say(agent, 'Refund it.');
      await world.tasks(run);

      expect((await say(agent, 'A-2', { whenBusy: 'interrupt' })).id).toBe(run.id);
      expect((await world.end(run)).status).toBe('completed');
      expect(world.results(child)).toEqual(['A-2']);
    });

    test('is refused unless the spec has askUser', async () => {
      const agent = await agentOf({}, [WHICH]);
      await world.run(agent);
      expect(world.results(agent)).toEqual([expect.stringContaining('TOOL_NOT_ALLOWED')]);
    });
  });

  describe('with onReject: continue', () => {
    const GATED = { approvalNamespaces: ['pay'], onReject: 'continue' };
    async function reject(agent) {
      const run = await world.begin(agent);
      const [task] = await world.tasks(run);
      await world.pawl.tasks.reject(task.id, { comment: 'Past 30 days.' });
      return world.end(run);
    }

    test('the model hears why a call did not run, and answers', async () => {
      const agent = await agentOf(GATED, [calling(pay('a'))]);
      expect((await reject(agent)).output.text).toBe('Done.');
      expect(world.tags).toEqual([]);
      expect(world.results(agent)).toEqual([
        expect.stringMatching(/AGENT_REJECTED.*did not run.*Past 30 days/),
      ]);
    });

    test('the model hears that a call which ran was rejected afterwards', async () => {
      const agent = await agentOf({ ...GATED, approvalMode: 'after' }, [calling(pay('a'))]);
      expect((await reject(agent)).status).toBe('completed');
      expect(heard(agent)).toMatch(/did a\n.*did run.*Past 30 days/);
    });

    test("the model hears that a sub-agent's call was rejected", async () => {
      const child = await world.agent(TOOLS, [calling(pay('a'))]);
      const agent = await agentOf({ ...GATED, subAgents: [child] }, [calling(delegate(child))]);
      expect((await reject(agent)).status).toBe('completed');
      expect(world.results(agent)).toEqual([expect.stringContaining('Past 30 days')]);
    });
  });
});
