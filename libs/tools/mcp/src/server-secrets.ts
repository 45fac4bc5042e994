import { Redactor, type Secrets } from '@pawl/secrets';

/** Reads one server's secrets, and takes every secret of the process out of whatever that server says. */
export class ServerSecrets extends Redactor {
  constructor(private readonly source: Secrets) {
    super(process.env);
  }

  async read(ref: string): Promise<string> {
    const secret = await this.source.read(ref);
    this.add(secret);
    return secret;
  }

  /** Redacts secrets before `read` cuts any text, and again once it has parsed JSON, whose escapes can disguise a secret. */
  readRedacted<T>(result: unknown, read: (result: unknown) => T): T {
    this.refresh();
    return this.hideIn(read(this.hideIn(result)));
  }
}
