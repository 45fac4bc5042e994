import { createToolbox } from '@pawl/connectors';
import { ManualClock } from '@pawl/ports';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { connectTo } from '../../../tools/mcp/src/client.fixture.ts';
import { DeskServer } from '../../../tools/mcp/src/server.fixture.ts';
import { ToolExecutor } from './tool-executor.ts';

const never = () => new Promise(() => undefined);

function executorOf(operation, servers = []) {
  const clock = new ManualClock(0);
  const toolbox = createToolbox([
    { namespace: 'crm', operations: { save: { description: 'Saves.', ...operation } } },
  ]);
  const executor = new ToolExecutor({ clock, settings: { slots: {} } }, toolbox, servers);
  const jobOf = (tool) => ({ runId: 'r1', effectId: 'e1', toolCall: { tool, args: {}, context: {} } });
  const permit = { signal: new AbortController().signal, confirm: async () => undefined };
  return {
    clock,
    call: (tool = 'crm:save') => executor.execute(jobOf(tool), { pending: [] }, permit),
    mustNotRepeat: () => executor.mustNotRepeat(jobOf('crm:save')),
  };
}

test.each([
  [undefined, 300],
  [900, 900],
])(
  'with timeoutSeconds %s, a handler that ignores its signal is given up after %i s',
  async (timeoutSeconds, seconds) => {
    const run = vi.fn(never);
    const { clock, call } = executorOf({ run, timeoutSeconds });
    const outcome = call();
    await expect.poll(() => run).toHaveBeenCalled();
    const { signal } = run.mock.calls[0][1];
    clock.jumpTo(seconds * 1000 - 1);
    expect(signal.aborted).toBe(false);
    clock.jumpTo(seconds * 1000);
    expect(signal.reason.name).toBe('TimeoutError');
    expect(await outcome).toEqual({
      ok: false,
      error: {
        code: 'TOOL_TIMEOUT',
        message: expect.stringContaining(`crm:save did not end within ${seconds} s`),
      },
      retry: 'transient',
    });
  },
);

test('a schema that hangs is given up too, and its call is known not to have run', async () => {
  const { clock, call, mustNotRepeat } = executorOf({
    input: z.object({}).refine(never),
    repeatable: false,
    run: never,
  });
  const [needsClaim, outcome] = [mustNotRepeat(), call()];
  clock.jumpTo(300_000);
  expect(await needsClaim).toBe(true);
  expect(await outcome).toMatchObject({ error: { code: 'TOOL_TIMEOUT' }, safeToRepeat: true });
});

test('an MCP call ends after an hour whatever its server does, and the server hears of it', async ({
  onTestFinished,
}) => {
  const desk = new DeskServer();
  await desk.start();
  onTestFinished(() => desk.stop());
  const run = vi.fn(never);
  desk.tools.set('ship', { run });
  const { clock, call } = executorOf({ run: never }, [connectTo({ url: desk.url }).server]);
  const outcome = call('desk:ship');
  await expect.poll(() => run).toHaveBeenCalled();
  clock.jumpTo(3_600_000);
  expect(await outcome).toEqual({
    ok: false,
    error: { code: 'TOOL_TIMEOUT', message: expect.stringContaining('3600 s') },
    retry: 'transient',
  });
  await expect.poll(() => run.mock.calls[0][1].signal.aborted).toBe(true);
});

test.each([0, -1, NaN, Infinity, 86_401, '5', null])(
  'timeoutSeconds of %j is refused at the start',
  (timeoutSeconds) => {
    expect(() => executorOf({ run: never, timeoutSeconds })).toThrow(
      /crm:save has timeoutSeconds.*up to 86400/,
    );
  },
);

test('a result of more than a million values is refused', async () => {
  const resultOf = (length) => executorOf({ run: () => Array(length).fill(0) }).call();
  expect((await resultOf(999_999)).ok).toBe(true);
  expect((await resultOf(1_000_000)).error).toEqual({
    code: 'TOOL_INVALID_RESULT',
    message: expect.stringContaining('more than 1000000 values'),
  });
});
