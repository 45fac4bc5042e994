import { bareMediaType, LIMITS, MEDIA_TYPE } from '@pawl/kernel';

/** A response's body in a form that JSON can hold. */
export interface DecodedBody {
  readonly body: string;
  /** Set if the bytes are not text. */
  readonly encoding?: 'base64';
  /** Set with `encoding`, so that a model gets the body as a file. */
  readonly mediaType?: string;
  /** Set if some of the bytes could not be kept. */
  readonly warning?: string;
}

const BYTE_ORDER_MARKS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };
const TEXT_TYPE = /^text\/|[/+](json|xml|javascript)\s*(;|$)/i;
const IN_DOCUMENT = /(?:^<\?xml[^>]+encoding|<meta[^>]+charset)\s*=\s*["']?([\w-]+)/i;
/** HTML must declare its charset within this many bytes. */
const HEAD_BYTES = 1024;

export function charsetOf(contentType: string): string | undefined {
  return /;\s*charset\s*=\s*"?([^\s";]+)/i.exec(contentType)?.[1];
}

/** Reads the bytes in the charset that they declare, or else as UTF-8. */
export function decodeBody(bytes: Buffer, contentType: string): DecodedBody {
  const declared = findCharset(bytes, contentType);
  const exact = decode(bytes, declared ?? 'utf-8', true);
  if (exact !== undefined) return { body: exact };

  // Browsers also read text that names no charset, and is not UTF-8, as Windows-1252.
  const charset = declared ?? 'windows-1252';
  const body = TEXT_TYPE.test(contentType) ? decode(bytes, charset, false) : undefined;
  if (body === undefined) {
    const type = bareMediaType({ mediaType: contentType }).slice(0, LIMITS.fileLabelChars);
    const mediaType = MEDIA_TYPE.test(type) ? type : 'application/octet-stream';
    return { body: bytes.toString('base64'), encoding: 'base64', mediaType };
  }
  const warning = declared
    ? `Some bytes are not valid ${declared}, and are shown as U+FFFD.`
    : `The body names no charset and is not UTF-8, so it was read as ${charset}.`;
  return { body, warning };
}

function findCharset(bytes: Buffer, contentType: string): string | undefined {
  const start = bytes.toString('hex', 0, 3);
  const marked = Object.entries(BYTE_ORDER_MARKS).find(([mark]) => start.startsWith(mark))?.[1];
  const head = /html|xml/i.test(contentType) ? bytes.toString('latin1', 0, HEAD_BYTES) : '';
  // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
  return marked ?? charsetOf(contentType) ?? IN_DOCUMENT.exec(head)?.[1]?.replace(/^utf-16.*/i, 'utf-8');
}

/** Gives nothing for an unknown charset, or with `fatal` for bytes that are not in it. */
function decode(bytes: Buffer, charset: string, fatal: boolean): string | undefined {
  try {
    const decoder = new TextDecoder(charset, { fatal });
    // Without `stream`, some versions of Node read Windows-1252 as Latin-1, and lose the euro sign.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return undefined;
  }
}
