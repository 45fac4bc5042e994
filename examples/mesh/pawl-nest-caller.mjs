import { PawlClientProxy } from 'pawl/nest';
import { firstValueFrom } from 'rxjs';

const client = new PawlClientProxy({ caller: 'travel-desk' });
const run = await firstValueFrom(
  client.send('agent.run', { agentRef: 'forecaster', prompt: 'How is Kyoto?' }),
);
console.log(run.status, run.output?.text ?? run.error?.message);
await client.close();
