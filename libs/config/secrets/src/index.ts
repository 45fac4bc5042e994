import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PawlError } from '@pawl/kernel';
import { readVariable, type Environment } from './environment.ts';

export { readVariable, type Environment } from './environment.ts';
export { redact, Redactor } from './redactor.ts';

export interface Secrets {
  /** The secret's current value, without surrounding white space. Throws `SECRET_ERROR`. */
  read(ref: string): Promise<string>;
}

/** One plain file name, so that a ref cannot leave the secrets folder. */
const REF = /^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$/;

/** Nothing is cached, so a rotated secret counts from the next read. */
export function createSecrets(env: Environment): Secrets {
  return {
    async read(ref) {
      if (!REF.test(ref)) {
        // Not quoted: an invalid ref is often the secret itself, pasted in the wrong place.
        throw secretError(
          'A secretRef is a name of at most 128 letters, digits, "_", "." and "-" that starts with neither ' +
            '"." nor "-". Give the name of the secret, not its value or a path.',
        );
      }
      const variable = `PAWL_SECRET_${ref}`;
      const value = readVariable(env, variable) ?? (await readSecretFile(env, ref));
      if (value) return value;
      throw secretError(
        `The secret ${ref} is missing or empty. Set ${variable}, or put it in the file ${ref} in PAWL_SECRETS_DIR.`,
      );
    },
  };
}

export function secretError(message: string): PawlError {
  return new PawlError('SECRET_ERROR', message);
}

async function readSecretFile(env: Environment, ref: string): Promise<string | undefined> {
  const folder = readVariable(env, 'PAWL_SECRETS_DIR');
  if (!folder) return undefined;
  try {
    return (await readFile(join(folder, ref), 'utf8')).trim();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return undefined;
    throw secretError(
      `The file ${ref} in PAWL_SECRETS_DIR cannot be read (${String(code)}). Make it a file that this process may read.`,
    );
  }
}
