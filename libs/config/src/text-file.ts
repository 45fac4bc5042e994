import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { LIMITS, messageOf, PawlError } from '@pawl/kernel';
import { formatProblem } from '@pawl/schema';

const REASONS: Record<string, string> = {
  ENOENT: 'There is no such file or folder. Check the path.',
  ENOTDIR: 'There is no such file or folder. Check the path.',
  EISDIR: 'This is a folder. Name a file.',
  EACCES: 'Permission to read it was denied.',
  ELOOP: 'This symbolic link leads back to itself.',
};

/** Waits for a file operation, and turns its failure into a `PawlError` that names the path. */
export async function attempt<T>(code: string, path: string, operation: Promise<T>): Promise<T> {
  try {
    return await operation;
  } catch (error) {
    const message = REASONS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new PawlError(code, formatProblem(path, { message }), { cause: error });
  }
}

/** At most the first `bytes` of a file, however large it is. */
export function readStart(code: string, file: string, bytes: number): Promise<Buffer> {
  return attempt(code, file, buffer(createReadStream(file, { end: bytes - 1 })));
}

/** Reads a UTF-8 file within the limit on size. Throws a `PawlError` with `code`. */
export async function readTextFile(code: string, file: string): Promise<string> {
  const bytes = await readWhole(code, file);
  if (!isUtf8(bytes)) throw refusal(code, file, 'The file is not UTF-8 text. Save it as UTF-8.');
  if (bytes.includes(0))
    throw refusal(
      code,
      file,
      'The file is not UTF-8 text: it holds NUL bytes. Save it as UTF-8, without them.',
    );
  return bytes.toString();
}

/** The same for XML, in the encoding that its byte order mark or its declaration names. */
export async function readXmlFile(code: string, file: string): Promise<string> {
  const bytes = await readWhole(code, file);
  const [{ getEncoding }, { TextDecoder }] = await Promise.all([
    import('encoding-sniffer/sniffer'),
    import('@exodus/bytes/encoding.js'),
  ]);
  const encoding = getEncoding(bytes, { defaultEncoding: 'UTF-8' });
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw refusal(code, file, `The file is not ${encoding} text. Save it as that, or declare its encoding.`);
  }
}

async function readWhole(code: string, file: string): Promise<Buffer> {
  const bytes = await readStart(code, file, LIMITS.fileBytes + 1);
  if (bytes.length <= LIMITS.fileBytes) return bytes;
  throw refusal(code, file, `The file is larger than ${LIMITS.fileBytes} bytes. Shorten it.`);
}

function refusal(code: string, file: string, message: string): PawlError {
  return new PawlError(code, formatProblem(file, { message }));
}
