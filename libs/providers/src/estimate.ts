import {
  bareMediaType,
  filesIn,
  fileTokens,
  isJsonObject,
  isTextType,
  type Message,
  type ModelUsage,
} from '@pawl/kernel';

/** About right for English prose and for JSON, with the tokenizers of all three providers. */
export const BYTES_PER_TOKEN = 4;

/** The members in which the wire formats carry what the model wrote: its text, its reasoning and its calls. */
const WRITTEN = new Set([
  ...['text', 'content', 'delta', 'refusal', 'thinking', 'reasoning', 'reasoning_content'],
  ...['arguments', 'partial_json', 'input', 'args'],
]);
const ARGUMENTS = new Set(['arguments', 'input', 'args']);

/** What one request is charged when its provider does not say, worked out from the bytes that went each way. */
export class UsageEstimate {
  private request: object = {};
  private messages: readonly Message[] = [];
  private streamedBytes = 0;

  countRequest(body: object): void {
    this.request = body;
  }

  /** The request's messages, whose files are in its body as base64, and do not cost what text does. */
  countFiles(messages: readonly Message[]): void {
    this.messages = messages;
  }

  /** Gives the bytes that the model wrote in this event of a stream. */
  countPiece(event: object): number {
    const written = writtenBytes(event);
    this.streamedBytes += written;
    return written;
  }

  /** For a response that came whole. One that only reports an error is free. */
  ofBody(body: unknown): ModelUsage | undefined {
    const written = writtenBytes(body);
    return written === 0 && isJsonObject(body) && body.error ? undefined : this.usageWith(written);
  }

  /** For a stream that broke off. It is free unless the model had begun to write. */
  ofBrokenStream(): ModelUsage | undefined {
    return this.streamedBytes === 0 ? undefined : this.usageWith(this.streamedBytes);
  }

  private usageWith(written: number): ModelUsage {
    const encoded = this.messages.flatMap(filesIn).filter((file) => !isTextType(bareMediaType(file)));
    const textBytes = encoded.reduce(
      (bytes, { data }) => bytes - data.length,
      Buffer.byteLength(JSON.stringify(this.request)),
    );
    return {
      inputTokens: encoded.reduce(
        (sum, file) => sum + fileTokens(file),
        Math.ceil(textBytes / BYTES_PER_TOKEN),
      ),
      outputTokens: Math.ceil(written / BYTES_PER_TOKEN),
      estimated: true,
    };
  }
}

/** Keeps a stack of its own, because a response may nest without limit. */
function writtenBytes(body: unknown): number {
  let bytes = 0;
  const stack = [{ value: body, inArguments: false }];
  for (let next = stack.pop(); next; next = stack.pop()) {
    for (const [key, value] of Object.entries(Object(next.value) as Record<string, unknown>)) {
      if (typeof value === 'object')
        stack.push({ value, inArguments: next.inArguments || ARGUMENTS.has(key) });
      else if (next.inArguments) bytes += Buffer.byteLength(key + JSON.stringify(value));
      else if (typeof value === 'string' && WRITTEN.has(key)) bytes += Buffer.byteLength(value);
    }
  }
  return bytes;
}
