import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../cli/project.fixture.ts';
import { useWorld } from '../world.fixture.ts';

const CALLER = `import { PawlClientProxy } from 'pawl/nest';
import { firstValueFrom } from 'rxjs';
const [url, agentRef] = process.argv.slice(1);
const client = new PawlClientProxy({ url });
const runs = await Promise.all(
  ['one', 'two'].map((prompt) => firstValueFrom(client.send('agent.run', { agentRef, prompt }))),
);
console.log(runs.map(({ output }) => output.text).join());
await client.close();`;

describe('a Nest client in a process of its own', () => {
  const world = useWorld('mesh');

  test('starts two runs at once on one connection, and the process exits once it is closed', async () => {
    let connections = 0;
    const relay = createServer((socket) => {
      connections += 1;
      pipeline(socket, connect(world.nats.port, '127.0.0.1'), socket, () => {});
    });
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void relay.close());
    const agent = await world.agent({}, ({ messages }) => ({ text: messages[0].text }));

    const args = ['--input-type=module', '--eval', CALLER, `nats://127.0.0.1:${relay.address().port}`, agent];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: ROOT, timeout: 30_000 });

    expect([stdout, connections]).toEqual(['one,two\n', 1]);
  });
});
