import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { folderWith } from './folder.fixture.ts';
import { loadConfig } from './index.ts';

const refusal = (message) => ({ code: 'INVALID_CONFIG', message: expect.stringContaining(message) });

describe('loadConfig', () => {
  it('needs no file, and takes blank variables as unset', async () => {
    const cwd = await folderWith({});
    expect(await loadConfig({ PAWL_CONFIG: '', PAWL_PORT: ' ', PAWL_DBOS_URL: '' }, cwd)).toEqual({
      definitions: [],
      webhooks: [],
      connectors: [],
      http: { allow: [] },
      defaults: {},
      liveText: true,
      leaseSeconds: 30,
      slots: { model: 256, tool: 64, reducer: 64 },
      streams: {},
      dataDir: join(cwd, '.pawl'),
      host: '127.0.0.1',
    });
  });

  it("resolves the file's paths from its folder, and the variables' from the working folder", async () => {
    const cwd = await folderWith({
      'etc/p.yaml': [
        'definitions: [./agents]',
        'connectors: [../tools.mjs]',
        'http: { allow: [127.0.0.1] }',
        'kb: { dir: notes }',
        'defaults: { provider: gemini, model: m }',
        'leaseSeconds: 0.5',
        'slots: { tool: 2 }',
        'streams: { replicas: 3, retentionDays: 0.5 }',
      ].join('\n'),
    });
    const env = {
      PAWL_CONFIG: 'etc/p.yaml',
      PAWL_NATS_URL: 'nats://a:4222,tls://b:4222',
      PAWL_REDIS_URL: 'redis://c',
      PAWL_NATS_CREDS: 'a.creds',
      PAWL_DATA_DIR: 'data',
      PAWL_HOST: '::1',
      PAWL_PORT: '0',
      PAWL_URL: 'http://d:7420',
      PAWL_TOKEN: 'token\n',
    };
    expect(await loadConfig(env, cwd)).toEqual({
      file: join(cwd, 'etc/p.yaml'),
      webhooks: [],
      definitions: [join(cwd, 'etc/agents')],
      connectors: [join(cwd, 'tools.mjs')],
      http: { allow: ['127.0.0.1'] },
      kb: { dir: join(cwd, 'etc/notes') },
      defaults: { provider: 'gemini', model: 'm' },
      liveText: true,
      leaseSeconds: 0.5,
      slots: { model: 256, tool: 2, reducer: 64 },
      streams: { replicas: 3, retentionDays: 0.5 },
      natsUrl: env.PAWL_NATS_URL,
      redisUrl: 'redis://c',
      natsCreds: join(cwd, 'a.creds'),
      dataDir: join(cwd, 'data'),
      host: '::1',
      port: 0,
      url: 'http://d:7420',
      token: 'token',
    });
  });

  it.each([
    ['quotas: [{ concurrency: 1 }]', 'must name either a provider or a namespace'],
    ['maxBacklog: 0', 'maxBacklog must be at least 1'],
    ['prices: [{ provider: openai, model: m, inputPerMillion: 1 }]', 'outputPerMillion'],
    ['prices: [{ provider: openai, model: m, inputPerMillion: -1, outputPerMillion: 1 }]', 'at least 0'],
    ['quotas: [{ provider: openai }]', 'limits nothing'],
    ['quotas: [{ namespace: crm, tokensPerMinute: 9 }]', 'tokensPerMinute applies only to a provider'],
    ['quotas: [{ provider: openai, concurrency: 0 }]', 'concurrency must be at least 1'],
    ['quotas: [{ namespace: a, concurrency: 1 }, { namespace: a, concurrency: 2 }]', 'a second entry'],
    ['mcp: { crm: {} }', 'mcp.crm needs either a command or a url'],
    ['mcp: { crm: { command: a, url: "https://crm.example" } }', 'mcp.crm needs either a command or a url'],
    ['mcp: { crm: { command: a, secretRef: A } }', 'mcp.crm.secretRef is for a server with a url'],
    [
      'mcp: { crm: { url: "https://crm.example", args: [a] } }',
      'mcp.crm.args is for a server with a command',
    ],
    ['mcp: { crm: { url: "https://a:b@crm.example" } }', 'without a user or a password'],
    ['mcp: { my.crm: { command: a } }', 'is not usable as a tool namespace'],
    ['streams: { retentionDays: 0 }', 'streams.retentionDays must be at least 0.00001'],
    ['\ndefinition: [a]', 'pawl.yaml:2:1: Unknown key "definition". Did you mean "definitions"?'],
    [
      'defaults:\n  maxIteration: 3',
      'pawl.yaml:2:3: Unknown key "maxIteration". Did you mean "maxIterations"?',
    ],
    ['slots: { model: 0 }', 'slots.model must be at least 1'],
    ['auth: {}', 'would let nobody in'],
    ['auth: { tokens: [{ secretRef: A, user: a, roles: [owner] }] }', 'auth.tokens[0].roles[0]'],
    ['auth: { oidc: { issuer: "http://id.example", audience: pawl } }', 'issuer must be an https URL'],
    ['webhooks: [{ url: "https://a:b@chat.example", secretRef: A }]', 'without a user or a password'],
    ['kb: {}', 'kb.dir is missing'],
    [Buffer.from('kb: { dir: café }', 'latin1'), 'not UTF-8'],
  ])('refuses a bad file (%#)', async (source, message) => {
    await expect(loadConfig({}, await folderWith({ 'pawl.yaml': source }))).rejects.toMatchObject(
      refusal(message),
    );
  });

  it('does not pass over a pawl.yml', async () => {
    await expect(loadConfig({}, await folderWith({ 'pawl.yml': '' }))).rejects.toMatchObject(
      refusal('Rename it'),
    );
  });

  it.each([
    [{ PAWL_CONFIG: 'gone.yaml' }, 'gone.yaml: There is no such file'],
    [{ PAWL_CONFIG: '.' }, 'This is a folder'],
    [{ PAWL_NATS_URL: 'nats://me:hunter2@a' }, 'PAWL_REDIS_URL is not set'],
    [{ PAWL_REDIS_URL: 'redis://:hunter2@a' }, 'PAWL_NATS_URL is not set'],
    [{ PAWL_NATS_URL: 'http://me:hunter2@a' }, 'PAWL_NATS_URL must be a URL'],
    [{ PAWL_REDIS_URL: 'redis://:hunter2@' }, 'PAWL_REDIS_URL must be a URL'],
    [{ PAWL_URL: 'http://me:hunter2@a' }, 'without a user or a password'],
    [{ PAWL_DBOS_URL: 'postgres://me:hunter2@a' }, 'PAWL_DBOS_URL must be a URL such as'],
    [{ PAWL_DBOS_URL: 'postgres://me:hunter2@a/b', PAWL_NATS_URL: 'nats://a' }, 'Unset one of them'],
    [{ PAWL_TOKEN: 'hunter2\nx' }, 'PAWL_TOKEN must be'],
    [{ PAWL_HOST: 'localhost:80' }, 'without a port'],
    [{ PAWL_PORT: '70000' }, 'PAWL_PORT must be'],
  ])('refuses %j, and prints no credential', async (env, message) => {
    const error = await loadConfig(env, await folderWith({})).catch((thrown) => thrown);
    expect(error).toMatchObject(refusal(message));
    expect(error.message).not.toContain('hunter2');
  });
});
