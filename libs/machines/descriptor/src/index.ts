export * from './catalogue.ts';
export type * from './descriptor.ts';
export * from './skill-files.ts';
