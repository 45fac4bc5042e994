import { brokerContract } from '../../../protocol/ports/src/broker-contract.fixture.ts';
import { indexContract } from '../../../protocol/ports/src/index-contract.fixture.ts';
import { open, scratchFile } from './store.fixture.ts';

brokerContract('SQLite', async () => {
  const file = scratchFile();
  return { broker: open(file).broker, reopen: async () => open(file).broker, dispose: async () => {} };
});

indexContract('SQLite', async () => {
  const file = scratchFile();
  const { broker, index } = open(file);
  return { index, reopen: () => broker.close().then(() => open(file).index), dispose: async () => {} };
});
