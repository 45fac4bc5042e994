import type { Message } from '@pawl/kernel';

/**
 * Drops the provider's own form of a turn. That form is valid only for that provider, and only behind the very
 * prompt and tools that led to it.
 */
export function portable(message: Message): Message {
  return message.role === 'assistant'
    ? { ...message, response: { ...message.response, raw: null } }
    : message;
}
