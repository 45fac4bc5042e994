export { RECALL } from './recall-tool.ts';
export * from './transcript.ts';
export { contextSettingsOf, historyOf, type ContextSettings, type History } from './view.ts';
