export { ModelExecutor } from './model-executor.ts';
export { modelWorkerService } from './service.ts';
