import { systemClock } from '@pawl/ports';
import { brokerContract } from '../../../../libs/protocol/ports/src/broker-contract.fixture.ts';
import { indexContract } from '../../../../libs/protocol/ports/src/index-contract.fixture.ts';
import { Witness } from '../audit/witness.ts';
import { Faults } from '../engine/faults.ts';
import { Link } from '../engine/link.ts';
import { Process } from '../engine/process.ts';
import { Random } from '../engine/random.ts';
import { Trace } from '../engine/trace.ts';
import { connectBroker } from './broker.ts';
import { IndexStore } from './index-store.ts';
import { Store } from './store.ts';

const CALM = { leaseMs: 1000, latencyMs: 1, mishaps: [], mishapRate: 0, slips: [], lossRate: 0 };

const faults = new Faults(CALM, new Random(1), systemClock, new Trace(systemClock));
const linkTo = (server) => new Link(new Process('test', systemClock), server, faults);

brokerContract('The simulated server', async () => {
  const store = new Store(faults, new Witness());
  const connect = async () => connectBroker(store, linkTo(store));
  return { broker: await connect(), reopen: connect, dispose: async () => {} };
});

indexContract('The simulated index', async () => {
  const store = new IndexStore();
  const connect = async () => store.connect(linkTo(store));
  return { index: await connect(), reopen: connect, dispose: async () => {} };
});
