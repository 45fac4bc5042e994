/** The bodies that the OpenAPI document names. */
export * from './access.ts';
export * from './cases.ts';
export * from './conversations.ts';
export * from './dead-letters.ts';
export * from './definitions.ts';
export * from './erasures.ts';
export * from './fleet.ts';
export * from './pauses.ts';
export * from './runs.ts';
export * from './schedules.ts';
export * from './tasks.ts';
export * from './usage.ts';
export { failure } from './parts.ts';
