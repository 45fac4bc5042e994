import type { WhenBusy } from '@pawl/kernel';

// A conversation's id begins with its agent's name. Each of its messages is a run, whose id is also its prompt.

/** One agent knows its window from its spec, and the other from the provider's refusals. */
export const CHAT_AGENTS = { sized: 'chat', unsized: 'helpdesk' } as const;
export const WINDOW_TOKENS = 2500;
/** One conversation is held for this many other runs. */
export const RUNS_A_CHAT = 18;

interface Line {
  readonly whenBusy: WhenBusy;
  /** It is sent once the model has asked its question, or once all earlier runs have ended. By default, at once. */
  readonly after?: 'question' | 'all';
  /** The model asks a question back. */
  readonly isUnclear?: boolean;
}

/** What each customer sends. The last has the model read whatever was left in the transcript. */
export const SCRIPT: readonly Line[] = [
  { whenBusy: 'queue' },
  { whenBusy: 'skip' },
  { whenBusy: 'join' },
  { whenBusy: 'queue', after: 'all' },
  { whenBusy: 'interrupt' },
  { whenBusy: 'queue' },
  { whenBusy: 'skip', after: 'all', isUnclear: true },
  { whenBusy: 'queue', after: 'question' },
  { whenBusy: 'join', after: 'all' },
  { whenBusy: 'queue', after: 'all' },
];

const MESSAGE_ID = /^(\w+-\d+)-m(\d+)$/;

export function messagesOf(chatId: string): string[] {
  return SCRIPT.map((_, place) => `${chatId}-m${place}`);
}

/** Gives nothing for the id of any other run. */
export function lineOf(id: string): (Line & { readonly chatId: string; readonly place: number }) | undefined {
  const [, chatId, place] = MESSAGE_ID.exec(id) ?? [];
  const line = SCRIPT[Number(place)];
  return chatId === undefined || !line ? undefined : { ...line, chatId, place: Number(place) };
}

/** Neither the model nor a tool ever repeats a message in this form. */
export const textOf = (id: string): string => `#${id}#`;

export function idsIn(shown: unknown): string[] {
  return [...JSON.stringify(shown).matchAll(/#([\w-]+)#/g)].map(([, id = '']) => id);
}
