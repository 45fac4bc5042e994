export * from './apis.ts';
export * from './definition-files.ts';
export * from './definitions.ts';
export * from './tools.ts';
