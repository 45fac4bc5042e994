import type { DeployedFile } from '@pawl/definitions';
import type { Core } from '../core.ts';
import { closureNotices } from './closed-versions.ts';
import { currentVersion } from './definitions.ts';

/** Publishes a configured file at start-up, and logs what an operator would not expect of that. */
export async function deployFile(
  core: Pick<Core, 'definitions' | 'log'>,
  deployed: DeployedFile,
): Promise<void> {
  const { file, ref, modifiedAt } = deployed;
  const { version, history } = await core.definitions.deploy(deployed, modifiedAt);
  const current = currentVersion(history) ?? version;
  const notices =
    current === version
      ? await closureNotices(history)
      : [
          `This file holds ${ref}@${version}, but ${ref}@${current} came later and stays current. To go back to the file, run pawl publish.`,
        ];
  for (const notice of notices) core.log.warn({ file }, notice);
}
