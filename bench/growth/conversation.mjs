// One conversation, a message at a time, with an agent whose window holds about fifteen of them.
import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { inLab, repeat } from '../lib/lab.mjs';
import { FLAT } from '../lib/targets.mjs';

const WARM_UP_MESSAGES = 200;

export const unit = 'messages';
export const sizes = [200, 2000];
export const targets = { 'ms a message': FLAT, 'CPU ms a message': FLAT, 'KB a message': FLAT };

export const measure = (messages) =>
  inLab(async (open) => {
    const pawl = await open();
    await pawl.publishAgent('chat', { model: 'loop-0', contextTokens: 4000 });
    const sayIn = (conversationId) => async () => {
      const prompt = randomBytes(450).toString('base64url');
      const start = { id: randomUUID(), agentRef: 'chat', conversationId, prompt };
      const { output, error } = await pawl.finish('agent:run', start);
      assert.equal(output?.text, 'done', error?.message);
    };
    await repeat(WARM_UP_MESSAGES, 1, sayIn('warm-up'));

    const before = { bytes: await pawl.storedBytes(), calls: await pawl.modelCalls(), cpuMs: pawl.cpuMs() };
    const ms = await repeat(messages, 1, sayIn('measured'));
    const cpuMs = pawl.cpuMs() - before.cpuMs;
    const summaries = (await pawl.modelCalls()) - before.calls - messages;
    assert.ok(summaries > 0, 'The conversation was never compacted.');
    return {
      'ms a message': ms / messages,
      'CPU ms a message': cpuMs / messages,
      'KB a message': ((await pawl.storedBytes()) - before.bytes) / 1000 / messages,
      'messages a summary': messages / summaries,
    };
  });
