export { ModelExecutor } from './model-executor.ts';
