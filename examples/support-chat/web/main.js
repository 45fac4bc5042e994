import { AbstractChat, convertFileListToFileUIParts, DefaultChatTransport } from 'ai';
import { loadHistory } from './history.js';
import { render } from './view.js';

const PAWL_URL = import.meta.env.VITE_PAWL_URL ?? 'http://127.0.0.1:7420';

// The address holds the chat's id, so that a reload comes back to the same conversation.
if (!location.hash) history.replaceState(null, '', `#${crypto.randomUUID()}`);
const id = location.hash.slice(1);

/** What `useChat` keeps in React. Any change to it draws the page again. */
const state = new Proxy(
  {
    status: 'ready',
    error: undefined,
    messages: [],
    pushMessage: (message) => (state.messages = [...state.messages, message]),
    popMessage: () => (state.messages = state.messages.slice(0, -1)),
    replaceMessage: (index, message) => (state.messages = state.messages.with(index, { ...message })),
    snapshot: (value) => structuredClone(value),
  },
  {
    set(target, key, value) {
      target[key] = value;
      render(target, (text) => chat.sendMessage({ text }));
      return true;
    },
  },
);

class Chat extends AbstractChat {}
const chat = new Chat({
  id,
  state,
  transport: new DefaultChatTransport({ api: `${PAWL_URL}/v1/chat/support` }),
});

const form = document.querySelector('form');
const { message, photos } = form.elements;

function showAttached() {
  document.querySelector('#attached').textContent =
    [...photos.files].map(({ name }) => name).join(', ') || 'Photo';
}

photos.addEventListener('change', showAttached);

// The form is never disabled: a message that is sent in mid-answer joins the run.
form.addEventListener('submit', async (event) => {
  event.preventDefault();
  const text = message.value.trim();
  const files = await convertFileListToFileUIParts(photos.files);
  if (text === '' && files.length === 0) return;
  form.reset();
  showAttached();
  await chat.sendMessage(text === '' ? { files } : { text, files });
});

/** Shows Pawl's history, unless the customer has sent something that it may not have yet. */
async function showHistory() {
  const before = chat.messages;
  const messages = await loadHistory(PAWL_URL, id);
  if (chat.status === 'ready' && chat.messages === before) chat.messages = messages;
}

try {
  await showHistory();
  await chat.resumeStream();
  // A run may have ended between those two requests.
  await showHistory();
} catch (error) {
  state.error = error;
}
