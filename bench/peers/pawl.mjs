// Pawl with its default settings: over HTTP when embedded, and over the NATS intake on the mesh.
import { EACH_ALONE, startPawl } from '../lib/pawl.mjs';
import { databaseBytes } from '../lib/store.mjs';

export const variants = {
  embedded: { fsync: true },
  all: { fsync: false, mesh: true },
  split: { fsync: false, mesh: true, processes: EACH_ALONE },
  synced: { fsync: true, mesh: true },
};

export async function start(options) {
  const pawl = await startPawl(options);
  const published = new Map();
  return {
    versions: pawl.versions,
    stop: pawl.stop,
    storedBytes: options.mesh ? undefined : () => databaseBytes(options.dir, 'pawl.db'),
    async run({ id, model, prompt }) {
      // A spec names its model, so each model has an agent of the same name.
      if (!published.has(model)) published.set(model, pawl.publishAgent(model, { model }));
      await published.get(model);
      const { output, error } = await pawl.finish('agent:run', { id, agentRef: model, prompt });
      if (error) throw new Error(`${error.code}: ${error.message}`);
      return output.text;
    },
  };
}
