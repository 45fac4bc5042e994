import { NAMESPACE } from '@pawl/kernel';
import { mapping } from '@pawl/schema';
import { z } from 'zod';
import { isPlainUrl } from './variables.ts';

const text = z.string().min(1);
/** YAML reads `8080` and `true` as other things than text, and a process takes only text. */
const word = z.union([z.string(), z.number(), z.boolean()], 'must be text.').transform(String);

const ONLY_WITH = { args: 'command', env: 'command', cwd: 'command', secretRef: 'url' } as const;

const server = mapping({
  command: text.optional(),
  args: z.array(word).optional(),
  env: z
    .record(text, z.union([word, mapping({ secretRef: text })], 'must be text, or { secretRef: NAME }.'))
    .optional(),
  cwd: text.optional(),
  url: text.refine(isPlainUrl, 'must be an http or https URL, without a user or a password.').optional(),
  secretRef: text.optional(),
  timeoutSeconds: z.number().min(0.1).max(86_400).optional(),
  unrepeatable: z.array(text).optional(),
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
});

export const mcpSchema = z.record(z.string(), server).superRefine((servers, context) => {
  for (const name of Object.keys(servers).filter((each) => !NAMESPACE.test(each))) {
    const message =
      'is not usable as a tool namespace. Use a letter, then up to 63 letters, digits, "_" or "-".';
    context.addIssue({ code: 'custom', path: [name], message });
  }
});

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
