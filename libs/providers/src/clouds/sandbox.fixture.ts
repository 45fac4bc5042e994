import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { createProvider } from '../index.ts';
import { CALL, FETCH, results, user } from '../provider.fixture.ts';

const AMBIENT = /^(AWS|AZURE|GOOGLE|GCLOUD|GCE|GCP|CLOUDSDK|IDENTITY|IMDS|MSI)_|_PROXY$|^APPDATA$/i;

/** Each SDK is told not to look for a metadata service. */
const NO_PROBES = {
  AWS_EC2_METADATA_DISABLED: 'true',
  AZURE_TOKEN_CREDENTIALS: 'EnvironmentCredential',
  METADATA_SERVER_DETECTION: 'none',
};

/**
 * Gives one test a worker whose only credentials are the ones that it sets. The home folder is empty, no cloud's
 * command line is on the path, and a connection to anything but loopback throws before it is looked up.
 */
export async function openSandbox() {
  const home = await mkdtemp(join(tmpdir(), 'pawl-cloud-'));
  const env = {};
  const set = (variables) => {
    Object.assign(env, variables);
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  };
  for (const name of Object.keys(process.env).filter((each) => AMBIENT.test(each)))
    vi.stubEnv(name, undefined);
  set({
    ...NO_PROBES,
    HOME: home,
    PATH: home,
    AWS_CONFIG_FILE: join(home, 'aws-config'),
    AWS_SHARED_CREDENTIALS_FILE: join(home, 'aws-credentials'),
    CLOUDSDK_CONFIG: home,
  });

  const strays = [];
  const { connect } = Socket.prototype;
  const guard = vi.spyOn(Socket.prototype, 'connect').mockImplementation(function (...args) {
    const [first, second] = args.flat();
    const host = typeof first === 'object' ? first.host : second;
    if (host === '127.0.0.1' || host === 'localhost') return connect.apply(this, args);
    strays.push(host);
    throw new Error(`This test may not connect to ${host}.`);
  });
  onTestFinished(async () => {
    guard.mockRestore();
    vi.unstubAllEnvs();
    await rm(home, { recursive: true });
    expect(strays).toEqual([]);
  });

  const ask = (
    target,
    { messages = [user('Go.')], signal = new AbortController().signal, onText = undefined } = {},
  ) =>
    createProvider(env).generate(
      { target, system: 'Be brief.', tools: [FETCH], messages },
      { signal, onText },
    );

  return {
    set,
    ask,
    async write(name, content) {
      await writeFile(join(home, name), content);
      return join(home, name);
    },
    /** Takes the two turns of `toolLoop`: the first whole, and the second streamed. */
    async expectToolLoop(target) {
      const first = await ask(target);
      expect(first.error).toBeUndefined();
      expect(first.value.calls).toMatchObject([CALL]);
      let streamed = '';
      const messages = [user('Go.'), { role: 'assistant', response: first.value }, results('A page.')];
      const second = await ask(target, { messages, onText: (text) => (streamed += text) });
      expect(second.error).toBeUndefined();
      expect([second.value.text, streamed]).toEqual([ANSWER, ANSWER]);
      expect(second.usage).toMatchObject(USAGE);
    },
  };
}

const ANSWER = 'It says “café”.';
const USAGE = { inputTokens: 70, outputTokens: 9 };

/** A model that thinks, calls a tool, and then answers. */
export const toolLoop = ({ messages }) =>
  messages.length === 1 ? { reasoning: 'Look first.', calls: [CALL] } : { text: ANSWER, usage: USAGE };
