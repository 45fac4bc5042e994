export { isSummaryRequest } from './compaction/summary.ts';
export { ModelExecutor } from './model-executor.ts';
export { modelWorkerService } from './service.ts';
