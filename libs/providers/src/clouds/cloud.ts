import type { ModelTarget } from '@pawl/kernel';
import { readVariable, type Environment } from '@pawl/secrets';
import type { Chunks } from '../http/body.ts';
import type { Headers, HttpRequest } from '../http/send.ts';
import type { Request } from '../streams/stream.ts';

/** How a call through a cloud differs from one to the model's maker. */
export interface CloudCall {
  /** Credentials. They win over the endpoint's headers. */
  readonly headers?: Headers;
  /** What no message may show. */
  readonly secrets?: readonly string[];
  /** A header that is left out, because `rewrite` puts its value in the body. */
  readonly versionHeader?: string;
  readonly rewrite?: (request: Request, headers: Headers) => Request;
  /** Gives all the headers of a request, with its signature. */
  readonly sign?: (request: HttpRequest) => Promise<Headers>;
  /** A content type of the cloud's own, and how to read it as server-sent events. */
  readonly eventStream?: { readonly type: string; readonly decode: (body: Chunks) => Chunks };
  /** Called when the cloud denies access, so that the next call looks for credentials afresh. */
  readonly forgetCredentials?: () => void;
  /** Added to the message of a denial. */
  readonly denialHint?: string;
}

/** A `baseURL` that belongs to a cloud. */
export interface CloudRoute {
  /** What the paths of requests are appended to. */
  readonly url: URL;
  /** The header that takes the spec's key, if it is not the provider's usual one. */
  readonly keyHeader?: string;
  /** Loads the cloud's SDK if it is needed, and gets the worker's credentials if they are to be used. */
  open(): Promise<CloudCall>;
}

export interface RouteQuery {
  readonly target: ModelTarget;
  readonly url: URL;
  readonly env: Environment;
  /** The spec brings a credential of its own, so the worker's are not used. */
  readonly hasKey: boolean;
}

export type FindRoute = (query: RouteQuery) => CloudRoute | undefined;

/** The URLs in a variable, separated by commas. Only the operator sets it, so the worker's credentials may go there. */
export function namedURLs(env: Environment, variable: string): URL[] {
  return (readVariable(env, variable) ?? '').split(',').flatMap((text) => URL.parse(text.trim()) ?? []);
}

/** The rest of a URL's path below `base`. A gateway may give each customer a path, so the origin is not enough. */
export function pathBelow(base: URL, url: URL): string | undefined {
  const [prefix, path] = [trimPath(base), trimPath(url)];
  // A server may decode an escape, or drop a `;parameter`, and so find `..` where this did not.
  const plain = /^[\w./-]*$/.test(path.slice(prefix.length));
  return base.origin === url.origin && `${path}/`.startsWith(`${prefix}/`) && plain
    ? path.slice(prefix.length)
    : undefined;
}

export function trimPath({ pathname }: URL): string {
  return pathname.replace(/\/$/, '');
}

export function withPath(url: URL, pathname: string, search = url.search): URL {
  return Object.assign(new URL(url), { pathname, search });
}
