import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { example, ROOT } from '../cli/project.fixture.ts';
import { install } from '../install.fixture.ts';
import { newDatabase, rows } from '../postgres.fixture.ts';

const refunding = ({ messages }) =>
  messages.length === 1
    ? { calls: [{ name: 'orders__refund', args: { orderId: 'A-1042', amount: 42, reason: 'Cracked.' } }] }
    : { text: messages.at(-1).results[0].content };

/** The refund example as an application's folder, with a database of its own. */
export async function application() {
  const made = await example('refund', refunding);
  await install(made.dir, '@dbos-inc/dbos-sdk');
  const url = await newDatabase();
  const env = { PAWL_DBOS_URL: url, ANTHROPIC_API_KEY: 'sk-test' };
  return { ...made, url, start: (args, main?) => made.start(args, env, main) };
}

export async function manualsExample() {
  return /```js\n(.*?)```/s.exec(await readFile(join(ROOT, 'docs/dbos.md'), 'utf8'))[1];
}

/** Starts app.mjs, and kills it once its run waits for a person. Gives the task's id. */
export async function killWhileItWaits({ start, url }) {
  const app = start([], 'app.mjs');
  const tasks = () => rows(url, 'SELECT id FROM pawl.tasks');
  await expect.poll(tasks, { interval: 200 }).toHaveLength(1);
  await app.kill('SIGKILL');
  return (await tasks())[0].id;
}
