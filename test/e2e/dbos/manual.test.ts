import { expect, test } from 'vitest';
import { rows } from '../postgres.fixture.ts';
import { application, killWhileItWaits, manualsExample } from './application.fixture.ts';

test("the manual's application is killed while its run waits, and goes on once pawl tasks has approved", async () => {
  const app = await application();
  await app.write({ 'app.mjs': await manualsExample() });
  const approval = await app.start(['tasks', 'approve', await killWhileItWaits(app)]).ended;
  expect(approval).toMatchObject({ code: 0, stderr: expect.stringContaining('Nothing is running') });

  const { code, stdout } = await app.start([], 'app.mjs').ended;
  expect(stdout).toContain('{"refundId":"R-1","orderId":"A-1042","amount":42}');
  expect(code).toBe(0);
  expect(await rows(app.url, 'SELECT name FROM dbos.workflow_status ORDER BY name')).toEqual([
    { name: 'pawl.run' },
    { name: 'settleComplaint' },
  ]);
});
