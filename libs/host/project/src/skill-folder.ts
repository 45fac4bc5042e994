import { isUtf8 } from 'node:buffer';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { extname, isAbsolute, join, relative, sep } from 'node:path';
import {
  invalidDefinition,
  isSkillFileName,
  OPAQUE,
  SKILL_LIMITS,
  tooManyBytes,
  tooManyFiles,
  type SkillFiles,
} from '@pawl/descriptor';
import { messageOf, PawlError, type FilePart } from '@pawl/kernel';

export interface SkillFolder {
  readonly files: SkillFiles;
  /** What was left out or cannot be used, though its author may expect otherwise. */
  readonly notices: readonly string[];
  /** When a file was last saved, added or removed. */
  readonly modifiedAt: number;
}

const UNPUBLISHED = /^(\..*|node_modules|__pycache__|thumbs\.db|desktop\.ini|.*~)$/is;
const SECRET_NAME =
  /^(secrets?|credentials)$|^id_(rsa|dsa|ecdsa|ed25519)$|\.(env|pem|key|p12|pfx|jks|keystore|creds|nk)$|^(secrets?|credentials?|tokens?|client_secret.*|service[-_]account.*)\.(json|ya?ml|toml|ini|txt)$/i;
/** With its first line of data, so that a page which only explains keys is not taken for one. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(\s|\\n){1,20}[A-Za-z0-9+/]{60}/;
/** Below these, a SKILL.md is a sample. Anywhere else it begins a definition of its own. */
const RESOURCE_FOLDERS = /^(assets|examples|references?|scripts|templates)\//i;
const TEXT_NAME = /\.(md|txt|csv|tsv|json|ya?ml|html?|xml)$/i;

/** The binary files that models can read. */
const MEDIA_TYPES = new Map([
  ['.gif', 'image/gif'],
  ['.jpeg', 'image/jpeg'],
  ['.jpg', 'image/jpeg'],
  ['.pdf', 'application/pdf'],
  ['.png', 'image/png'],
  ['.webp', 'image/webp'],
]);

/** Reads the other files in a skill's folder, given as its real path. Throws `INVALID_DEFINITION`. */
export async function readSkillFolder(skillFile: string, root: string): Promise<SkillFolder> {
  const files = new Map<string, string | FilePart>();
  const notices: string[] = [];
  let bytes = 0;
  let modifiedAt = 0;

  const leaveOut = (path: string, reason: string): void =>
    void notices.push(`${JSON.stringify(path)} is left out, because ${reason}.`);

  async function addFolder(prefix: string): Promise<void> {
    const names = (await readdir(join(root, prefix))).sort();
    const isResource = RESOURCE_FOLDERS.test(prefix);
    if (prefix !== '' && !isResource && names.some(isSkillFileName)) return;
    modifiedAt = Math.max(modifiedAt, (await stat(join(root, prefix))).mtimeMs);
    for (const name of names) {
      if (!UNPUBLISHED.test(name) && (isResource || !isSkillFileName(name))) await addEntry(prefix + name);
    }
  }

  async function addEntry(path: string): Promise<void> {
    const real = await realpath(join(root, path)).catch(() => undefined);
    const target = real && publishablePath(root, real);
    if (!real || !target) {
      leaveOut(path, 'it is a link to nothing that is published with the skill');
      return;
    }
    if ([path, target].some((each) => each.split('/').some((name) => SECRET_NAME.test(name)))) {
      leaveOut(path, 'its name is that of a secret');
      return;
    }
    const stats = await stat(real);
    if (stats.isDirectory()) {
      if (target === path) await addFolder(`${path}/`);
      else leaveOut(path, 'it is a link to a folder');
      return;
    }
    if (!stats.isFile()) return;

    if (files.size === SKILL_LIMITS.files) throw invalidDefinition(skillFile, [tooManyFiles()]);
    if (bytes + stats.size > SKILL_LIMITS.bytes) throw invalidDefinition(skillFile, [tooManyBytes()]);
    const content = contentOf(path, await readFile(real));
    if (typeof content === 'string' && PRIVATE_KEY.test(content)) {
      leaveOut(path, 'it holds a private key');
      return;
    }
    if (typeof content !== 'string' && TEXT_NAME.test(path))
      notices.push(`${JSON.stringify(path)} is not UTF-8 text, so no model can read it. Save it as UTF-8.`);
    files.set(path, content);
    bytes += stats.size;
    modifiedAt = Math.max(modifiedAt, stats.mtimeMs);
  }

  try {
    await addFolder('');
  } catch (error) {
    if (error instanceof PawlError) throw error;
    throw invalidDefinition(skillFile, [{ message: `Its folder cannot be read: ${messageOf(error)}` }]);
  }
  return { files: Object.fromEntries(files), notices, modifiedAt };
}

/** The path from a folder to something below it, with `/`. Nothing if it is elsewhere, or is never published. */
export function publishablePath(folder: string, path: string): string | undefined {
  const below = relative(folder, path);
  const names = below.split(sep);
  return below === '' || isAbsolute(below) || names.some((name) => UNPUBLISHED.test(name))
    ? undefined
    : names.join('/');
}

function contentOf(path: string, bytes: Buffer): string | FilePart {
  const mediaType = MEDIA_TYPES.get(extname(path).toLowerCase());
  if (mediaType === undefined && isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  return { type: 'file', mediaType: mediaType ?? OPAQUE, data: bytes.toString('base64') };
}
