import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { TlsFiles } from '@pawl/ports';

/** Makes a certificate for `localhost` with `openssl`. It is its own authority, and serves a server or a client. */
export async function makeCertificate(dir: string, name: string): Promise<Required<TlsFiles>> {
  const [certFile, keyFile] = [join(dir, `${name}.crt`), join(dir, `${name}.key`)];
  await promisify(execFile)('openssl', [
    ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-days', '1'],
    ...[
      '-subj',
      `/CN=${name}`,
      '-addext',
      'subjectAltName=DNS:localhost',
      '-out',
      certFile,
      '-keyout',
      keyFile,
    ],
  ]);
  return { caFile: certFile, certFile, keyFile };
}
