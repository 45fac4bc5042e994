export { McpToolServer } from './server.ts';
