import { Redactor, type Secrets } from '@pawl/secrets';

/** Tokens are renewed for as long as a worker runs, and each one that is remembered slows every result. */
const REMEMBERED_TOKENS = 8;

/** Reads one server's secrets, and takes every secret of the process out of whatever that server says. */
export class ServerSecrets extends Redactor {
  private tokens: string[] = [];
  private tokenRedactor = new Redactor({});

  constructor(private readonly source: Secrets) {
    super(process.env);
  }

  async read(ref: string): Promise<string> {
    const secret = await this.source.read(ref);
    this.add(secret);
    return secret;
  }

  addAccessToken(token: string): void {
    this.tokens = [...this.tokens, token].slice(-REMEMBERED_TOKENS);
    this.tokenRedactor = new Redactor({});
    for (const each of this.tokens) this.tokenRedactor.add(each);
  }

  override hide(text: string): string {
    return super.hide(this.tokenRedactor.hide(text));
  }

  override hideIn<T>(value: T): T {
    return super.hideIn(this.tokenRedactor.hideIn(value));
  }

  /** Redacts secrets before `read` cuts any text, and again once it has parsed JSON, whose escapes can disguise a secret. */
  readRedacted<T>(result: unknown, read: (result: unknown) => T): T {
    this.refresh();
    return this.hideIn(read(this.hideIn(result)));
  }
}
