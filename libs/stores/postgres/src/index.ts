export { createDatabase, Database } from './database.ts';
export { countDelivery } from './deliveries.ts';
export type { OutboxRow, Waker } from './journal.ts';
export { Session } from './session.ts';
export { PostgresStore } from './store.ts';
