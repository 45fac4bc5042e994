import { AbstractChat, DefaultChatTransport } from 'ai';
import { expect, onTestFinished } from 'vitest';

const user = (name, rights) => ({ secretRef: name, user: name, groups: [], ...rights });

/** Each user's token is their name. */
export const AUTH = {
  tokens: [
    user('lena', { roles: ['admin'], groups: ['leads'] }),
    user('carl', { roles: ['caller'] }),
    user('dora', { roles: ['caller'] }),
    user('acme', { roles: ['caller'], definitions: ['desk'], context: { tenant: 'acme' } }),
  ],
};

export const GATED = {
  allowedToolNamespaces: ['pay', 'shop'],
  approvalNamespaces: ['pay'],
  approvalMode: 'before',
  approvers: ['leads'],
  onReject: 'continue',
};

export const ask = (question, options?) => ({ name: 'pawl__ask', args: { question, options } });

/** The AI SDK's own client, with the state that `useChat` would keep in React. */
export class Chat extends AbstractChat {
  constructor(url, ref, { token = 'carl', id = undefined, messages = [], body = undefined } = {}) {
    const state = {
      status: 'ready',
      error: undefined,
      messages,
      pushMessage: (message) => void (state.messages = [...state.messages, structuredClone(message)]),
      popMessage: () => void state.messages.pop(),
      replaceMessage: (index, message) => void (state.messages[index] = structuredClone(message)),
      snapshot: (value) => structuredClone(value),
    };
    const headers = { authorization: `Bearer ${token}` };
    super({
      id,
      state,
      transport: new DefaultChatTransport({ api: `${url}/v1/chat/${ref}`, headers, body }),
    });
    onTestFinished(() => this.stop());
  }

  /** Each message as its role and its parts: a text as it is, and a call as its tool and its state. */
  get shown() {
    return this.messages.map(({ role, parts }) => [role, ...parts.flatMap(describePart)]);
  }

  get calls() {
    return this.messages.flatMap(({ parts }) => parts.filter(({ type }) => type.startsWith('tool-')));
  }

  /** The gateway's refusal of the last request. */
  get problem() {
    return JSON.parse(this.error.message);
  }

  /** Waits until the last message has just these parts. */
  shows(...parts) {
    return expect.poll(() => this.shown.at(-1)).toEqual(['assistant', ...parts]);
  }
}

function describePart({ type, text, state, providerMetadata }) {
  if (type === 'text') return providerMetadata?.pawl.discarded ? `discarded: ${text}` : text;
  return type.startsWith('tool-') ? `${type.slice('tool-'.length)} ${state}` : [];
}

/** A turn that stops after half of its text, until the test lets it go on or breaks it off. */
export function halting(text) {
  let settle;
  const released = new Promise((resolve, reject) => (settle = { resolve, reject }));
  return {
    turn: { text, midway: () => released },
    goOn: () => settle.resolve(),
    breakOff: () => settle.reject(new Error('Cut.')),
  };
}

/** A script that gives each request the next turn, whether or not the last one was recorded. */
export const inOrder =
  (...turns) =>
  () =>
    turns.shift();
