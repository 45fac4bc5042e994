export { defineConnector, ToolError, type CallContext, type Connector, type Operation } from './define.ts';
export { loadConnectors } from './load.ts';
export { createToolbox, unlessAborted, type Toolbox } from './toolbox.ts';
export { fault } from './attempt.ts';
export { RESERVED_NAMESPACES } from './compile.ts';
export type { Hint, Offering, Reading, Subscription, ToolServer } from './server.ts';
export { failedToConnect, trackConnectErrors } from './http/connect-error.ts';
export { toJson } from './to-json.ts';
export { RetryableError } from './retryable-error.ts';
