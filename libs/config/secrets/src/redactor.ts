import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isJsonObject } from '@pawl/kernel';
import { readVariable, type Environment } from './environment.ts';

const SECRET_VARIABLE =
  /^(PAWL_SECRET_.+|PAWL_TOKEN|(ANTHROPIC|(AZURE_)?OPENAI|GEMINI|GOOGLE)_API_KEY|AZURE_CLIENT_SECRET|AWS_(SECRET_ACCESS_KEY|SESSION_TOKEN|BEARER_TOKEN_BEDROCK))$/;
const URL_VARIABLE = /^PAWL_\w+_URL$/;
/** A shorter secret would be found in text that has nothing to do with it. */
const SHORTEST_HIDDEN = 8;
const LARGEST_FILE_BYTES = 1024 * 1024;
const SCHEME = /^(Bearer|Basic|Token) +/i;
const MARK = '[secret]';

/** Takes every secret that a process holds out of text and values. It remembers those that were rotated away. */
export class Redactor {
  private readonly secrets = new Set<string>();
  private forms: string[] = [];

  constructor(private readonly env: Environment) {
    this.refresh();
  }

  /** Learns the secrets that the variables and the secrets folder hold now. */
  refresh(): void {
    for (const secret of secretsInVariables(this.env)) this.add(secret);
    this.refreshFolder();
  }

  /** Files are rotated from outside, and variables are not. Listing the variables is too slow to do for every result. */
  refreshFolder(): void {
    for (const secret of secretsInFolder(this.env)) this.add(secret);
  }

  add(secret: string): void {
    if (secret.length < SHORTEST_HIDDEN || this.secrets.has(secret)) return;
    this.secrets.add(secret);
    // A secret of several lines may come back one line at a time, and a header's without its scheme.
    const pieces = [...this.secrets].flatMap((each) => [
      each,
      each.replace(SCHEME, ''),
      ...each.split(/\r?\n/),
    ]);
    this.forms = formsOf(pieces.filter(({ length }) => length >= SHORTEST_HIDDEN));
  }

  hide(text: string): string {
    return replaceForms(text, this.forms, MARK);
  }

  /** Hides secrets in the strings and the keys of a JSON value. */
  hideIn<T>(value: T): T {
    if (this.forms.length === 0) return value;
    const text = JSON.stringify(value);
    if (!this.forms.some((form) => text.includes(escapeForJson(form)))) return value;
    return JSON.parse(text, (_key, item: unknown) => {
      if (typeof item === 'string') return this.hide(item);
      if (!isJsonObject(item)) return item;
      return Object.fromEntries(Object.entries(item).map(([key, member]) => [this.hide(key), member]));
    }) as T;
  }
}

/** Replaces these secrets, however short they are. */
export function redact(text: string, secrets: readonly string[], mark: string): string {
  return replaceForms(text, formsOf(secrets), mark);
}

function replaceForms(text: string, forms: readonly string[], mark: string): string {
  return forms.reduce((rest, form) => rest.replaceAll(form, mark), text);
}

/**
 * Each secret as it is, and as JSON, a URL and base64 spell it. The longest comes first, so that a secret
 * inside another leaves no part of the other behind.
 */
function formsOf(secrets: readonly string[]): string[] {
  const forms = secrets.flatMap((secret) => [
    secret,
    escapeForJson(secret),
    escapeForJson(secret).replaceAll('/', '\\/'),
    encodeURI(secret.toWellFormed()),
    encodeURIComponent(secret.toWellFormed()),
    new URLSearchParams({ '': secret }).toString().slice('='.length),
    Buffer.from(secret).toString('base64'),
  ]);
  return [...new Set(forms)].filter((form) => form !== '').sort((a, b) => b.length - a.length);
}

function escapeForJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** A URL's password counts only together with its user, because alone it is often a word such as `postgres`. */
function secretsInVariables(env: Environment): string[] {
  return Object.keys(env).flatMap((name) => {
    if (SECRET_VARIABLE.test(name)) return readVariable(env, name) ?? [];
    return (URL_VARIABLE.test(name) ? env[name]?.match(/(?<=:\/\/)[^/@]+@/g) : undefined) ?? [];
  });
}

function secretsInFolder(env: Environment): string[] {
  const folder = readVariable(env, 'PAWL_SECRETS_DIR');
  if (folder === undefined) return [];
  return unlessUnreadable(() => readdirSync(folder)).flatMap((name) =>
    unlessUnreadable(() => {
      const file = join(folder, name);
      const stats = statSync(file);
      return stats.isFile() && stats.size <= LARGEST_FILE_BYTES ? [readFileSync(file, 'utf8').trim()] : [];
    }),
  );
}

/** What this process cannot read, it cannot leak either. */
function unlessUnreadable(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
