import { isJsonObject } from '@pawl/kernel';
import type { Secrets } from '@pawl/secrets';

/** A shorter secret would be found in text that has nothing to do with it. */
const SHORTEST_HIDDEN = 8;

/** Reads one server's secrets, and takes them out of whatever that server says. */
export class Vault {
  private readonly given = new Set<string>();

  constructor(private readonly secrets: Secrets) {}

  async read(ref: string): Promise<string> {
    const secret = await this.secrets.read(ref);
    if (secret.length < SHORTEST_HIDDEN) return secret;
    // It may come back inside JSON text, or a line at a time.
    for (const form of [JSON.stringify(secret).slice(1, -1), secret, ...secret.split(/\r?\n/)])
      if (form.length >= SHORTEST_HIDDEN) this.given.add(form);
    return secret;
  }

  hide(text: string): string {
    return [...this.given].reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text);
  }

  hideIn<T>(value: T): T {
    if (this.given.size === 0) return value;
    const hide = (_key: string, item: unknown): unknown => {
      if (typeof item === 'string') return this.hide(item);
      if (!isJsonObject(item)) return item;
      return Object.fromEntries(Object.entries(item).map(([key, member]) => [this.hide(key), member]));
    };
    return JSON.parse(JSON.stringify(value, hide)) as T;
  }

  /** Hides before `read` cuts any text, and again once it has parsed JSON, whose escapes can disguise a secret. */
  around<T>(result: unknown, read: (result: unknown) => T): T {
    return this.hideIn(read(this.hideIn(result)));
  }
}
