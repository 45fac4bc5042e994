// For other senders of requests. It is apart from the main entry because it loads the HTTP client.
export { HTTP_LIMITS } from './connector.ts';
export { readReply, type Reply } from './exchange.ts';
