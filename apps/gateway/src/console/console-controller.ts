import { Controller, Get, Res } from '@nestjs/common';
import { LONGEST_ID } from '@pawl/host';
import { PawlError } from '@pawl/kernel';
import type { FastifyReply } from 'fastify';
import { Authenticator } from '../access/authenticator.ts';
import { routeNotFound } from '../http/request-guard.ts';
import { readConsole, type ConsoleFile } from './files.ts';

const INDEX = '/index.html';
/** Under these paths, an unknown address gets an error and not the console's page. */
const NO_PAGE = /^\/(v1|assets|\.well-known)(\/|$)/;

/** Serves the console's files, and its one page at any other address that a browser opens. */
@Controller()
export class ConsoleController {
  private files?: ReadonlyMap<string, ConsoleFile>;

  constructor(private readonly authenticator: Authenticator) {}

  @Get('*')
  async serve(@Res() reply: FastifyReply): Promise<void> {
    const { url, headers } = reply.request;
    const path = url.replace(/\?.*/s, '');
    // The router sends here what it cannot match, and so also an id that is too long for its route.
    if (path.split('/').some(({ length }) => length > LONGEST_ID)) {
      throw new PawlError('INVALID_INPUT', `A part of the path is longer than ${LONGEST_ID} characters.`);
    }
    const files = (this.files ??= await readConsole());
    const isPage = path === '/' || (!NO_PAGE.test(path) && headers.accept?.includes('text/html'));
    const file = files.get(path) ?? (isPage ? files.get(INDEX) : undefined);
    if (!file && !isPage) throw routeNotFound(reply.request);
    if (!file) throw new PawlError('ROUTE_NOT_FOUND', 'The console was not built. Run npm run build.');

    await reply
      .type(file.type)
      .headers({
        // An asset's name holds the hash of its content.
        'cache-control': path.startsWith('/assets/') ? 'public, max-age=31536000, immutable' : 'no-cache',
        'content-security-policy': policy(file === files.get(INDEX) ? await this.tokenOrigins() : []),
        'cross-origin-opener-policy': 'same-origin',
        'referrer-policy': 'same-origin',
        'x-content-type-options': 'nosniff',
      })
      .send(file.body);
  }

  /** The page is served even while the issuer is away, and then says so itself. */
  private async tokenOrigins(): Promise<string[]> {
    const signIn = await this.authenticator.signIn().catch(() => undefined);
    return signIn?.oidc && !signIn.oidc.confidential ? [new URL(signIn.oidc.tokenEndpoint).origin] : [];
  }
}

function policy(otherOrigins: readonly string[]): string {
  return [
    "default-src 'none'",
    ...['script', 'style', 'font'].map((kind) => `${kind}-src 'self'`),
    "img-src 'self' blob:",
    ["connect-src 'self'", ...otherOrigins].join(' '),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
}
