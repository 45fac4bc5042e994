import { PawlError } from '@pawl/kernel';

export interface ClientOptions {
  /** The gateway. By default `PAWL_URL`, or else `http://127.0.0.1:7420`. */
  readonly url?: string;
  /** A bearer token. By default `PAWL_TOKEN`. */
  readonly token?: string;
  /** How long starts, waits and watches keep trying when the gateway goes away. 60 by default. */
  readonly reconnectSeconds?: number;
}

export interface Settings {
  /** Has no slash at its end. */
  readonly url: string;
  readonly token?: string;
  readonly reconnectSeconds: number;
}

/** Throws `INVALID_CONFIG`. No message repeats a value, since either may hold a credential. */
export function settingsOf({
  url = variable('PAWL_URL') ?? 'http://127.0.0.1:7420',
  token = variable('PAWL_TOKEN'),
  reconnectSeconds = 60,
}: ClientOptions): Settings {
  if (!URL.canParse(url) || !/^https?:\/\/[^@?#]+$/i.test(url)) {
    throw new PawlError(
      'INVALID_CONFIG',
      'url (PAWL_URL) must be like http://127.0.0.1:7420, without a user, a password or a query.',
    );
  }
  if (token !== undefined && !/^[!-~]+$/.test(token)) {
    throw new PawlError('INVALID_CONFIG', 'token (PAWL_TOKEN) must be printable ASCII without spaces.');
  }
  return { url: new URL(url).href.replace(/\/$/, ''), token, reconnectSeconds };
}

function variable(name: string): string | undefined {
  const value = process.env[name]?.trim();
  return value === '' ? undefined : value;
}
