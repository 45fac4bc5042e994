import { fileTokens, withoutFiles, type Fault, type FilePart, type ModelRequest } from '@pawl/kernel';
import { BYTES_PER_TOKEN } from '../estimate.ts';

/** llama.cpp and Ollama answer 500 to an image that they cannot take, and Responses may fail inside its stream. */
const ABOUT_AN_IMAGE =
  /image[ _](input|url|parse|too_|file_)|mmproj|(invalid|unsupported|empty)_(base64_)?image|(decode|load|process) (the )?image/i;

/** Whether the request might succeed with fewer of these files. One that the model began to answer was not refused. */
export function mayBeAboutFiles({ error, usage }: Fault, request: ModelRequest, shown: FilePart[]): boolean {
  if (usage && usage.outputTokens > 0) return false;
  switch (error.reason) {
    case 'bad_request':
      return true;
    case 'unavailable':
      return ABOUT_AN_IMAGE.test(error.message);
    case 'context_too_long':
      // Where text fills the window, compaction is the cure.
      return shown.reduce((sum, file) => sum + fileTokens(file), 0) > textTokens(request);
    default:
      return false;
  }
}

function textTokens({ system, tools, messages }: ModelRequest): number {
  const turns = messages.map((message) =>
    message.role === 'assistant' ? (message.response.raw ?? message.response) : withoutFiles(message),
  );
  return Buffer.byteLength(JSON.stringify([system, tools, turns])) / BYTES_PER_TOKEN;
}
