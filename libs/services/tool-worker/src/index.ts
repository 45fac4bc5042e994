export { toolWorkerService } from './service.ts';
export { ToolExecutor } from './tool-executor.ts';
