export * from './children.ts';
export * from './gates.ts';
export * from './case-mode.ts';
export * from './groups.ts';
export * from './own-tools.ts';
export * from './planning.ts';
export * from './ref.ts';
export * from './spawns.ts';
