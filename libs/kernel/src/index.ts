export * from './failure.ts';
export * from './json.ts';
export * from './limits.ts';
export * from './model.ts';
export * from './outcome.ts';
export * from './text.ts';
export * from './tool.ts';
export * from './usage.ts';
