// What a customer or a model wrote only ever becomes a text node.

const ENDINGS = { cancelled: 'This answer was stopped.', failed: 'Sorry, we could not answer that.' };

/** The elements of the messages that have not changed are kept. */
const drawn = new WeakMap();

export function render({ messages, status, error }, answer) {
  const elements = messages.map((message) => {
    if (!drawn.has(message)) drawn.set(message, messageElement(message, answer));
    return drawn.get(message);
  });
  const log = document.querySelector('#messages');
  elements.forEach((next, index) => {
    const shown = log.children[index];
    if (!shown) log.append(next);
    else if (shown !== next) shown.replaceWith(next);
  });
  while (log.children.length > elements.length) log.lastChild.remove();

  document.querySelector('#working').hidden = status !== 'submitted' && status !== 'streaming';
  document.querySelector('#problem').hidden = !error;
  document.querySelector('#problem span').textContent = error ? reasonOf(error) : '';
}

function messageElement({ role, parts, metadata }, answer) {
  const ending = ENDINGS[metadata?.outcome];
  const children = parts.flatMap((part) => partElement(part, answer) ?? []);
  return element('article', { className: role }, ...children, ...(ending ? [note(ending)] : []));
}

function partElement(part, answer) {
  switch (part.type) {
    case 'text':
      // Pawl marks the text of an attempt that came to nothing.
      if (part.providerMetadata?.pawl?.discarded) return undefined;
      return element('p', { className: 'bubble' }, part.text);
    case 'file':
      return element('img', { src: part.url, alt: part.filename ?? 'A photo' });
    case 'tool-pawl:ask': {
      const button = (option) => element('button', { onclick: () => answer(option) }, option);
      return element('div', { className: 'options' }, ...(part.input.options ?? []).map(button));
    }
    case 'tool-orders:list':
      return note(part.state === 'input-available' ? 'Looking up your orders…' : 'Looked up your orders');
    case 'tool-orders:refund':
      return element(
        'div',
        { className: `card ${part.state}` },
        element('strong', {}, `Refund of order ${part.input?.orderId}`),
        refundStatus(part),
      );
    default:
      return undefined;
  }
}

function refundStatus({ state, output }) {
  if (state === 'approval-requested') return 'Waiting for a support lead';
  if (state === 'output-available') return `€${output.amount} refunded`;
  if (state === 'output-denied') return 'Not approved';
  return state === 'output-error' ? 'Could not be completed' : 'Under way';
}

/** A refusal's body is a problem in JSON, which the client makes its error's message. */
function reasonOf({ message }) {
  try {
    return JSON.parse(message).detail;
  } catch {
    return message;
  }
}

function note(text) {
  return element('p', { className: 'note' }, text);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
