export { ToolExecutor } from './tool-executor.ts';
