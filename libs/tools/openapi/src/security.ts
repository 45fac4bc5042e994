import type { OpenApiSettings } from '@pawl/config';
import { own, type JsonObject } from '@pawl/kernel';
import type { ApiDocument } from './document.ts';
import type { Endpoint } from './endpoints.ts';
import { listOf, objectOf, textOf, textsOf } from './members.ts';
import { placeOf } from './parameters.ts';

/** Where a secret goes, and how it is written there. */
export interface Placement {
  readonly location: 'header' | 'query' | 'cookie';
  readonly name: string;
  readonly prefix?: string;
}

export type Credential = Placement &
  ({ readonly secretRef: string } | { readonly tokenUrl: string; readonly scopes: readonly string[] });

interface Scheme {
  /** Undefined for a scheme that Pawl cannot use. */
  readonly placement?: Placement;
  readonly isBearer: boolean;
  readonly tokenUrl?: string;
}

const BEARER: Placement = { location: 'header', name: 'authorization', prefix: 'Bearer' };
const BASIC: Placement = { ...BEARER, prefix: 'Basic' };

/** Matches the secrets of the settings to the security schemes of a document. */
export class Security {
  /** The places of all credentials and configured headers, which no argument may fill. */
  readonly reserved: ReadonlySet<string>;
  private readonly schemes = new Map<string, Scheme>();
  /** Where the one `secretRef` goes. */
  private readonly sole?: Credential;

  /** Throws if the settings do not fit the document. */
  constructor(
    private readonly document: ApiDocument,
    private readonly settings: OpenApiSettings,
    endpoints: readonly Endpoint[],
  ) {
    for (const [name, scheme] of Object.entries(objectOf(objectOf(document.root.components).securitySchemes)))
      this.schemes.set(name, readScheme(document.follow(scheme)));
    const { secretRef, security = {}, oauth, headers = {} } = settings;
    for (const name of Object.keys(security).filter((each) => !this.schemes.get(each)?.placement))
      throw new Error(`security names "${name}", which is no scheme that Pawl can use. ${this.usable()}`);
    if (oauth && this.tokenUrl() === undefined)
      throw new Error('oauth needs a tokenURL, because the document has no clientCredentials flow.');
    if (secretRef !== undefined) this.sole = { ...this.solePlacement(endpoints), secretRef };
    this.reserved = new Set([
      ...[...this.schemes.values()].flatMap(({ placement: at }) => (at ? placeOf(at.location, at.name) : [])),
      ...Object.keys(headers).map((name) => placeOf('header', name)),
    ]);
  }

  /** Those of the first of the operation's alternatives that the settings can meet. */
  credentialsOf(endpoint: Endpoint): Credential[] {
    const alternatives = this.alternativesOf(endpoint);
    if (alternatives?.length === 0) return [];
    if (this.sole) return [this.sole];
    // Many documents do not say which operations need credentials.
    if (!alternatives) {
      const named = Object.keys(this.settings.security ?? {}).flatMap(
        (name) => this.credentialFor(name, []) ?? [],
      );
      return [...named, ...[this.tokenCredential([]) ?? []].flat()];
    }
    const met = alternatives
      .map((each) => Object.entries(each).map(([name, scopes]) => this.credentialFor(name, textsOf(scopes))))
      .find((credentials) => credentials.every((each) => each !== undefined));
    return met ?? [];
  }

  /** Whether the document demands credentials that the settings do not give. A configured header may be one. */
  lacksCredentials(endpoint: Endpoint): boolean {
    const listed = listOf(endpoint.operation.security ?? this.document.root.security);
    const isDemanded = listed.length > 0 && listed.length === this.alternativesOf(endpoint)?.length;
    return isDemanded && !this.settings.headers && this.credentialsOf(endpoint).length === 0;
  }

  /** Without the empty one, which allows a call with no credentials. Undefined if the document does not say. */
  private alternativesOf({ operation }: Endpoint): JsonObject[] | undefined {
    const { security: everywhere } = this.document.root;
    const listed = operation.security ?? (listOf(everywhere).length > 0 ? everywhere : undefined);
    if (!Array.isArray(listed)) return undefined;
    return listed.map(objectOf).filter((each) => Object.keys(each).length > 0);
  }

  private credentialFor(name: string, scopes: readonly string[]): Credential | undefined {
    const { placement, isBearer, tokenUrl } = this.schemes.get(name) ?? {};
    const given = own(this.settings.security ?? {}, name);
    if (placement && given) return { ...placement, ...given };
    return isBearer ? this.tokenCredential(scopes, tokenUrl) : undefined;
  }

  private tokenCredential(scopes: readonly string[], ofScheme?: string): Credential | undefined {
    const { oauth } = this.settings;
    const tokenUrl = this.tokenUrl(ofScheme);
    return oauth && tokenUrl !== undefined
      ? { ...BEARER, tokenUrl, scopes: oauth.scopes ?? scopes }
      : undefined;
  }

  private tokenUrl(ofScheme?: string): string | undefined {
    return (
      this.settings.oauth?.tokenURL ??
      ofScheme ??
      [...this.schemes.values()].find((each) => each.tokenUrl)?.tokenUrl
    );
  }

  /** The way of sending one secret that serves every operation. */
  private solePlacement(endpoints: readonly Endpoint[]): Placement {
    if (this.schemes.size === 0) return BEARER;
    const demands = endpoints
      .map((each) => this.alternativesOf(each) ?? [])
      .filter(({ length }) => length > 0);
    const isMetBy = (placement: Placement) => (alternative: JsonObject) =>
      Object.keys(alternative).every(
        (name) => JSON.stringify(this.schemes.get(name)?.placement) === JSON.stringify(placement),
      );
    const [best] = [...this.schemes.values()]
      .flatMap(({ placement }) => placement ?? [])
      .filter((placement) => demands.every((alternatives) => alternatives.some(isMetBy(placement))))
      .sort((a, b) => rankOf(a) - rankOf(b));
    if (best) return best;
    throw new Error(
      `No one security scheme serves all the operations, so secretRef is not enough. Write security: { <scheme>: { secretRef: NAME } }. ${this.usable()}`,
    );
  }

  private usable(): string {
    const names = [...this.schemes].flatMap(([name, { placement }]) => (placement ? name : []));
    return names.length > 0
      ? `The document has: ${names.join(', ')}.`
      : 'The document has none. Use headers.';
  }
}

/** A secret in a query ends up in logs, so that is the last choice. */
function rankOf(placement: Placement): number {
  if (placement === BEARER) return 0;
  return placement === BASIC ? 2 : { header: 1, cookie: 3, query: 4 }[placement.location];
}

function readScheme(scheme: JsonObject): Scheme {
  const kind = scheme.type === 'http' ? textOf(scheme.scheme)?.toLowerCase() : scheme.type;
  if (kind === 'bearer' || kind === 'oauth2' || kind === 'openIdConnect') {
    const tokenUrl = textOf(objectOf(objectOf(scheme.flows).clientCredentials).tokenUrl);
    return { placement: BEARER, isBearer: true, tokenUrl };
  }
  if (kind === 'basic') return { placement: BASIC, isBearer: false };
  const name = textOf(scheme.name);
  const location = (['header', 'query', 'cookie'] as const).find((each) => each === scheme.in);
  return {
    placement: kind === 'apiKey' && name && location ? { location, name } : undefined,
    isBearer: false,
  };
}
