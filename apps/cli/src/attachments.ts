import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { detectMediaType, isTextType, LIMITS, messageOf, PawlError, type FilePart } from '@pawl/kernel';

/** Reads the files of `--attach`. Throws `INVALID_INPUT` for one that a prompt cannot hold. */
export async function readAttachments(paths: readonly string[]): Promise<FilePart[]> {
  if (paths.length > LIMITS.messageFiles)
    throw invalid(`A prompt may have ${LIMITS.messageFiles} files, and --attach names ${paths.length}.`);
  return Promise.all(paths.map(readAttachment));
}

async function readAttachment(path: string): Promise<FilePart> {
  // `end` is inclusive, so this reads one byte past the limit, and no more of a huge file or an endless pipe.
  const bytes = await buffer(createReadStream(path, { end: LIMITS.promptFileBytes })).catch(
    (error: unknown) => {
      throw invalid(`--attach cannot read ${path}: ${messageOf(error)}`);
    },
  );
  if (bytes.length === 0) throw invalid(`${path} is empty.`);
  if (bytes.length > LIMITS.promptFileBytes)
    throw invalid(`${path} is larger than ${LIMITS.promptFileBytes} bytes, the limit of one file.`);

  const { default: mime } = await import('mime');
  const mediaType = mime.getType(path) ?? 'application/octet-stream';
  const file: FilePart = { type: 'file', mediaType, data: bytes.toString('base64'), name: basename(path) };
  if (isTextType(mediaType)) return file;
  // Source files have endings that are unknown, or that name something else, as `.ts` names a video.
  const isText = isUtf8(bytes) && !bytes.includes(0);
  return { ...file, mediaType: detectMediaType(file) ?? (isText ? 'text/plain' : mediaType) };
}

function invalid(message: string): PawlError {
  return new PawlError('INVALID_INPUT', message);
}
