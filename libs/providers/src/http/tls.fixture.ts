import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import tls from 'node:tls';
import { makeCertificate } from '@pawl/servers';
import { afterAll, beforeAll, vi } from 'vitest';

/** A certificate for `localhost`, which is the only one that the tests of the enclosing block trust. */
export function useCertificate() {
  const pair = { cert: undefined, key: undefined };
  let spy;
  beforeAll(async () => {
    const folder = await mkdtemp(join(tmpdir(), 'pawl-tls-'));
    const { certFile, keyFile } = await makeCertificate(folder, 'server');
    [pair.cert, pair.key] = await Promise.all([readFile(certFile), readFile(keyFile)]);
    await rm(folder, { recursive: true });
    const { connect } = tls;
    spy = vi
      .spyOn(tls, 'connect')
      .mockImplementation((options, ...rest) => connect({ ...options, ca: pair.cert }, ...rest));
  });
  afterAll(() => spy.mockRestore());
  return pair;
}
