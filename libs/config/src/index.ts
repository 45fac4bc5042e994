export { loadConfig, type Config } from './config.ts';
export type { OpenApiSettings } from './openapi.ts';
export { readDefinitions } from './definitions.ts';
export type { McpServerSettings } from './mcp.ts';
export {
  isLoopback,
  ROLES,
  type AuthSettings,
  type OidcSettings,
  type Role,
  type TokenSettings,
} from './auth.ts';
