export * from './catalogue.ts';
export type * from './descriptor.ts';
