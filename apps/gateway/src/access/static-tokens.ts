import { createHash } from 'node:crypto';
import type { TokenSettings } from '@pawl/config';
import { messageOf, PawlError } from '@pawl/kernel';
import type { Secrets } from '@pawl/secrets';
import { LRUCache } from 'lru-cache';
import type { User } from './user.ts';

interface Table {
  /** By the token's hash, so that the time of a look-up says nothing of the token. */
  readonly users: ReadonlyMap<string, User>;
  readonly problems: readonly string[];
}

/** A rotated or deleted secret counts after at most this long. */
const REREAD_MS = 2000;

/** The users of `auth.tokens`. */
export class StaticTokens {
  private readonly cache = new LRUCache<'table', Table>({
    max: 1,
    ttl: REREAD_MS,
    fetchMethod: () => this.read(),
  });

  constructor(
    private readonly settings: readonly TokenSettings[],
    private readonly secrets: Secrets,
  ) {}

  get any(): boolean {
    return this.settings.length > 0;
  }

  async find(token: string): Promise<User | undefined> {
    return (await this.cache.forceFetch('table')).users.get(hash(token));
  }

  /** Throws `INVALID_CONFIG` if any of the tokens cannot be used. */
  async check(): Promise<void> {
    const { problems } = await this.read();
    if (problems.length > 0) throw new PawlError('INVALID_CONFIG', problems.join('\n'));
  }

  /** A token that is missing, or that two entries share, lets nobody in. */
  private async read(): Promise<Table> {
    const holders = new Map<string, User[]>();
    const problems: string[] = [];
    for (const { secretRef, user: name, groups, roles, definitions, context } of this.settings) {
      try {
        const token = await this.secrets.read(secretRef);
        if (!/^[!-~]+$/.test(token)) throw new Error('A token must be printable ASCII without spaces.');
        const user = { name, groups, roles, definitions, context };
        holders.set(hash(token), [...(holders.get(hash(token)) ?? []), user]);
      } catch (error) {
        problems.push(`auth.tokens, user ${name}: ${messageOf(error)}`);
      }
    }
    const users = new Map<string, User>();
    for (const [key, [user, other]] of holders) {
      if (user && other) problems.push(`auth.tokens: ${user.name} and ${other.name} have the same token.`);
      else if (user) users.set(key, user);
    }
    return { users, problems };
  }
}

function hash(token: string): string {
  return createHash('sha256').update(token).digest('base64');
}
