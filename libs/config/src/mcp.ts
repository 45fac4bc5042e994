import { mapping, type Path } from '@pawl/schema';
import { z } from 'zod';
import { byNamespace, headersExcept, httpUrl, OAUTH_CLIENT, text, timeoutSeconds } from './tool-servers.ts';

const word = z.string('must be text.');

/** How the configurations of other MCP clients name a variable: `${NAME}`, `${env:NAME}`, or `$NAME` alone. */
const PLACEHOLDER = /\$\{([A-Za-z_][\w.-]*)(?::[^}]*)?\}|^\$([A-Z_][A-Z0-9_]*)$/g;
/** The argument after one of these is a script, whose variables are its own. */
const SCRIPT_FLAG = /^(-[a-z]?[ce]|--eval)$/;

const ONLY_WITH = {
  args: 'command',
  env: 'command',
  cwd: 'command',
  secretRef: 'url',
  headers: 'url',
  oauth: 'url',
} as const;

const PROTOCOL_HEADER = /^(accept|last-event-id|mcp-(method|name|param-.*|protocol-version|session-id))$/;

const textOrSecret = z.union([word, mapping({ secretRef: text })], 'must be text, or { secretRef: NAME }.');

const server = mapping({
  command: text.optional(),
  args: z.array(word).optional(),
  env: z.record(text, textOrSecret).optional(),
  cwd: text.optional(),
  url: httpUrl.optional(),
  secretRef: text.optional(),
  headers: headersExcept(PROTOCOL_HEADER).optional(),
  oauth: mapping({
    ...OAUTH_CLIENT,
    scopes: OAUTH_CLIENT.scopes.unwrap().min(1).optional(),
    issuer: httpUrl.optional(),
  }).optional(),
  timeoutSeconds: timeoutSeconds.optional(),
  repeatable: z.array(text).optional(),
  unrepeatable: z.array(text).optional(),
  context: z.array(text).optional(),
  resources: z.array(text).optional(),
}).superRefine((settings, context) => {
  if ((settings.command === undefined) === (settings.url === undefined)) {
    context.addIssue({ code: 'custom', message: 'needs either a command or a url.' });
    return;
  }
  for (const [key, needed] of Object.entries(ONLY_WITH)) {
    if (key in settings && settings[needed] === undefined)
      context.addIssue({ code: 'custom', path: [key], message: `is for a server with a ${needed}.` });
  }
  if (settings.oauth && settings.secretRef !== undefined) {
    const message = 'and secretRef would both set the Authorization header. Keep one of them.';
    context.addIssue({ code: 'custom', path: ['oauth'], message });
  }
  const authorization = Object.keys(settings.headers ?? {}).find((name) => /^authorization$/i.test(name));
  if (authorization !== undefined && (settings.oauth ?? settings.secretRef) !== undefined) {
    const message = 'is also set by oauth or secretRef. Keep one of them.';
    context.addIssue({ code: 'custom', path: ['headers', authorization], message });
  }
  for (const path of findPlaceholders(settings)) {
    const message =
      'names a variable, and Pawl fills in none. Write the value itself, or give a secret as { secretRef: NAME } in env or headers, or as secretRef beside a url.';
    context.addIssue({ code: 'custom', path: [...path], message });
  }
  for (const tool of settings.repeatable?.filter((each) => settings.unrepeatable?.includes(each)) ?? []) {
    const message = `lists ${tool}, and so does unrepeatable. Remove it from one of them.`;
    context.addIssue({ code: 'custom', path: ['repeatable'], message });
  }
});

interface Launch {
  readonly command?: string;
  readonly args?: readonly string[];
  readonly env?: Record<string, unknown>;
  readonly cwd?: string;
  readonly url?: string;
  readonly headers?: Record<string, unknown>;
  readonly oauth?: object;
}

/** An argument may name a variable of the server's own `env`, because some programs fill those in themselves. */
function findPlaceholders(launch: Launch): Path[] {
  const { command, cwd, args = [], env = {}, headers = {}, oauth = {} } = launch;
  const namesIn = (value: unknown): string[] =>
    typeof value === 'string'
      ? [...value.matchAll(PLACEHOLDER)].map(([, braced, bare]) => braced ?? bare ?? '')
      : [];
  const isUnfilled = (arg: string, index: number): boolean =>
    !SCRIPT_FLAG.test(args[index - 1] ?? '') && namesIn(arg).some((name) => !Object.hasOwn(env, name));
  const keysWithNames = (values: object): string[] =>
    Object.entries(values).flatMap(([key, value]) => (namesIn(value).length > 0 ? key : []));
  return [
    ...keysWithNames({ command, cwd, url: launch.url }).map((key) => [key]),
    ...keysWithNames(env).map((key) => ['env', key]),
    ...keysWithNames(headers).map((key) => ['headers', key]),
    ...keysWithNames(oauth).map((key) => ['oauth', key]),
    ...args.flatMap((arg, index) => (isUnfilled(arg, index) ? [['args', index]] : [])),
  ];
}

export const mcpSchema = byNamespace(server);

export type McpServerSettings = z.output<typeof server>;
type Servers = Record<string, McpServerSettings>;

/** A command runs in the folder of the configuration, unless it names another. */
export function withFolders(servers: Servers, absolute: (path: string) => string): Servers {
  return Object.fromEntries(
    Object.entries(servers).map(([name, each]) => [
      name,
      each.command === undefined ? each : { ...each, cwd: absolute(each.cwd ?? '.') },
    ]),
  );
}
