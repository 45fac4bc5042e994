/** Where services report what an operator should know. It has the shape of a pino logger. */
export type Log = Readonly<Record<'info' | 'warn' | 'error', (fields: object, message: string) => void>>;
