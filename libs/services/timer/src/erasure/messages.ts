import { contextText, isJsonObject, type Json, type JsonObject, type TaskEvent } from '@pawl/kernel';
import { Unavailable, type DeadLetter } from '@pawl/ports';
import { decodeIntake, decodeReducerJob, decodeTaskEvent, parseJson, runNamedBy } from '@pawl/protocol';
import { erasureId, TASK_EVENTS_QUEUE, type Core, type Erasure } from '@pawl/runtime';
import { ErasedRuns } from './erased-runs.ts';

/** Each letter comes with its body, which may be as large as a value. */
const LETTERS_AT_ONCE = 10;

type Stores = Pick<Core, 'broker' | 'values' | 'runs'>;

/** What a message says of itself. A caller may have written anything there. */
type Mentions = Partial<Record<'id' | 'conversationId' | 'context', Json>>;

/** A webhook that is down would keep its events for a day, and then make dead letters of them. */
export async function recallWebhookEvents(
  core: Stores,
  { runs }: Erasure,
  signal: AbortSignal,
): Promise<void> {
  const { broker } = core;
  const erased = new ErasedRuns(core, runs);
  for (const queue of (await broker.queues.backlogs([])).keys()) {
    if (!queue.startsWith('inbox.webhook-')) continue;
    for await (const { body } of broker.queues.find(queue, '*')) {
      signal.throwIfAborted();
      const event = await taskEventIn(core, body);
      if (event && (await erased.isMeantBy(event.task.runId, Date.parse(event.at))))
        await broker.dispatch([{ kind: 'recall', queue, key: event.id }]);
    }
  }
}

/** Drops the letters about an erased run, and the starts that name the erasure's conversation or context. */
export async function dropDeadLetters(core: Stores, erasure: Erasure, signal: AbortSignal): Promise<void> {
  const { deadLetters } = core.broker;
  const erased = new ErasedRuns(core, erasure.runs);
  let cursor: string | undefined;
  do {
    const { items, next } = await deadLetters.list({ limit: LETTERS_AT_ONCE, cursor });
    for (const letter of items) {
      signal.throwIfAborted();
      const mentions = await mentionsIn(core, letter);
      const isAboutRun = typeof mentions.id === 'string' && (await erased.isMeantBy(mentions.id, letter.at));
      if (isAboutRun || namesSubject(mentions, erasure))
        await deadLetters.drop(letter.id, { overwrite: true });
    }
    cursor = next ?? undefined;
  } while (cursor !== undefined);
}

/** Gives nothing for a job that cannot be read. */
export function taskEventIn(
  { values }: Pick<Core, 'values'>,
  body: Uint8Array,
): Promise<TaskEvent | undefined> {
  return ifReadable(() => decodeTaskEvent(values, body));
}

/** A letter's form depends on where it came from, and it may be a dead letter for not having that form. */
async function mentionsIn(core: Stores, { source, body }: DeadLetter): Promise<Mentions> {
  const json = await ifReadable(() => parseJson(body) as Json);
  if (isJsonObject(json)) {
    // A webhook's event, a message that NestJS wrapped, or a plain one.
    if (source.startsWith('inbox.')) return { id: objectOf(json.task).runId };
    return json.pattern === source ? objectOf(json.data) : json;
  }
  if (source === TASK_EVENTS_QUEUE || source.startsWith('inbox.webhook-'))
    return { id: await ifReadable(async () => (await decodeTaskEvent(core.values, body)).task.runId) };

  const sent = { subject: source, body, protobuf: true, stream: '', sequence: 0, at: 0 };
  const intake = await ifReadable(() => decodeIntake(sent));
  if (intake) return intake.verb === 'start' ? intake.request : { id: intake.id };
  const input = (await ifReadable(() => decodeReducerJob(core.values, body)))?.input;
  return { ...(input?.type === 'start' && input.start), id: runNamedBy(body) };
}

function namesSubject({ conversationId, context }: Mentions, { id, contextKeys }: Erasure): boolean {
  if (!contextKeys) return typeof conversationId === 'string' && erasureId({ conversationId }) === id;
  const members = contextKeys.flatMap((key) => {
    const value = contextText(objectOf(context), key);
    return value === undefined ? [] : [[key, value] as const];
  });
  return erasureId({ context: Object.fromEntries(members) }) === id;
}

function objectOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

export async function ifReadable<T>(read: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof Unavailable) throw error;
    return undefined;
  }
}
