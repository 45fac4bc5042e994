export { defineConnector, ToolError, type CallContext, type Connector, type Operation } from './define.ts';
export { loadConnectors } from './load.ts';
export { createToolbox, type Toolbox } from './toolbox.ts';
