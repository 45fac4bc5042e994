import { brokerContract } from '../../broker/src/broker-contract.fixture.ts';
import { open, scratchFile } from './store.fixture.ts';

brokerContract('SQLite', async () => {
  const file = scratchFile();
  return { broker: open(file).broker, reopen: async () => open(file).broker, dispose: async () => {} };
});
