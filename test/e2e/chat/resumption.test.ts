import { beforeAll, expect, test } from 'vitest';
import { calling, DONE, pay, useWorld } from '../world.fixture.ts';
import { ask, AUTH, Chat, GATED, halting, inOrder } from './chat.fixture.ts';

const world = useWorld('mesh', () => ({ auth: AUTH }));
let here, there;

beforeAll(async () => {
  await world.start(['gateway'], { key: '2' });
  [here, there] = world.urls(['gateway', 'gateway2']);
});

/** The same chat at the other replica, with the messages that its page had. */
const reopen = (chat, agent) =>
  new Chat(there, agent, { id: chat.id, messages: structuredClone(chat.messages) });

test('a turn that is under way is resumed at another replica, from its first word', async () => {
  const turn = halting('On Friday.');
  const agent = await world.agent({}, [turn.turn]);
  const chat = new Chat(here, agent);
  void chat.sendMessage({ text: 'When?' });
  await chat.shows('On Fr');
  await chat.stop();

  const reloaded = new Chat(there, agent, { id: chat.id });
  const resumed = reloaded.resumeStream();
  await reloaded.shows('On Fr');
  turn.goOn();
  await resumed;
  expect(reloaded.shown).toEqual([['assistant', 'On Friday.']]);
  expect(reloaded.lastMessage.id).toBe(chat.lastMessage.id);
  expect(world.requests(agent)).toHaveLength(1);
});

test('there is nothing to resume before the first message, or after the answer', async () => {
  const agent = await world.agent({}, [DONE]);
  const chat = new Chat(here, agent);
  const status = async () =>
    (
      await fetch(`${there}/v1/chat/${agent}/${chat.id}/stream`, {
        headers: { authorization: 'Bearer carl' },
      })
    ).status;
  expect(await status()).toBe(204);
  await chat.sendMessage({ text: 'Hello.' });
  expect(await status()).toBe(204);
});

test('an open question is shown again, and after its answer only the rest is', async () => {
  const agent = await world.agent({ ...GATED, askUser: true }, [
    calling(ask('Which?')),
    calling(pay('a')),
    DONE,
  ]);
  const chat = new Chat(here, agent);
  await chat.sendMessage({ text: 'Refund me.' });
  const asked = new Chat(there, agent, { id: chat.id });
  await asked.resumeStream();
  expect(asked.messages).toEqual([chat.lastMessage]);

  void chat.sendMessage({ text: 'The pot.' });
  await chat.shows('pay:send approval-requested');
  const answered = new Chat(there, agent, { id: chat.id });
  void answered.resumeStream();
  await expect.poll(() => answered.messages).toEqual([chat.lastMessage]);
});

test('a message that waits for a reducer is resumed too', async () => {
  const agent = await world.agent({}, [DONE]);
  await world.stop(['reducer']);
  const chat = new Chat(here, agent);
  void chat.sendMessage({ text: 'Hello.' });
  await chat.shows();
  const reloaded = new Chat(there, agent, { id: chat.id });
  const resumed = reloaded.resumeStream();
  await reloaded.shows();
  await world.start(['reducer']);
  await resumed;
  expect(reloaded.shown).toEqual([['assistant', 'Done.']]);
});

test('a gateway that stops drops its streams, and both unfinished responses go on at another', async () => {
  const agent = await world.agent(GATED, inOrder({ text: 'One moment.', calls: [pay('a')] }, DONE));
  const chat = new Chat(here, agent);
  const sent = [chat.sendMessage({ text: 'Refund me.' })];
  await chat.shows('One moment.', 'pay:send approval-requested');
  const run = { id: chat.lastMessage.id };
  sent.push(chat.sendMessage({ text: 'Thanks!' }));
  await chat.shows();
  await world.stop(['gateway']);
  await Promise.all(sent);
  expect(chat.status).toBe('error');

  const reloaded = reopen(chat, agent);
  const resumed = reloaded.resumeStream();
  await expect.poll(() => reloaded.status).toBe('streaming');
  await world.pawl.tasks.approve((await world.tasks(run))[0].id);
  await resumed;
  expect(reloaded.shown).toEqual([
    ['user', 'Refund me.'],
    ['assistant', 'One moment.', 'pay:send output-available'],
    ['user', 'Thanks!'],
    ['assistant', 'Done.'],
  ]);
});
