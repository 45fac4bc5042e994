// The tool that every peer calls.
import { randomBytes } from 'node:crypto';

export const parameters = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };

/** The text, padded to 1 KB with random characters so that storage compression cannot hide it. */
export const echo = ({ text }) => (text + randomBytes(768).toString('base64url')).slice(0, 1024);
