// A process that opens a store, takes a job, prints its delivery count, and waits to be killed.
import { systemClock } from '@pawl/ports';
import { openSqlite } from './index.ts';

const { broker } = openSqlite({ file: process.argv[2]!, clock: systemClock });
await broker.dispatch([{ kind: 'job', queue: 'tool.fatal', key: 'a', body: new Uint8Array() }]);
for await (const { job } of broker.queues.source('tool.fatal').pull(1, new AbortController().signal)) {
  process.stdout.write(String(job.deliveries));
}
process.stdin.resume();
