import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { messageOf, PawlError } from '@pawl/kernel';
import type { TlsFiles } from '@pawl/ports';

/**
 * The files that `<prefix>_CA`, `<prefix>_CERT` and `<prefix>_KEY` name. They are tried here,
 * because a client takes a bad file for an outage, and waits.
 */
export function readTls(prefix: string, pathOf: (name: string) => string | undefined): TlsFiles | undefined {
  const [caFile, certFile, keyFile] = ['CA', 'CERT', 'KEY'].map((name) => pathOf(`${prefix}_${name}`));
  if ((certFile === undefined) !== (keyFile === undefined)) {
    throw new PawlError('INVALID_CONFIG', `Set both ${prefix}_CERT and ${prefix}_KEY, or neither.`);
  }
  if (caFile !== undefined) {
    check(
      `${prefix}_CA must be a PEM file of certificates`,
      () => new X509Certificate(readFileSync(caFile, 'utf8')),
    );
  }
  if (certFile !== undefined && keyFile !== undefined) {
    check(`${prefix}_CERT and ${prefix}_KEY must be a PEM certificate and its unencrypted key`, () =>
      createSecureContext({ cert: readFileSync(certFile), key: readFileSync(keyFile) }),
    );
  }
  return (caFile ?? certFile) === undefined ? undefined : { caFile, certFile, keyFile };
}

function check(demand: string, attempt: () => unknown): void {
  try {
    attempt();
  } catch (error) {
    throw new PawlError('INVALID_CONFIG', `${demand} (${messageOf(error)}).`);
  }
}
