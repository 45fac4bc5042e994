/** The SDK refuses a whole result for one malformed member, so it is shown only what it needs of each. */
import { isJsonObject } from '@pawl/kernel';

type Result = Record<string, unknown>;

const ORIGINAL = 'pawl:original';

/** The results that Pawl reads itself, each with the list that the SDK insists on. */
const READ_BY_PAWL = new Map([
  ['tools/list', 'tools'],
  ['tools/call', 'content'],
  ['resources/list', 'resources'],
  ['resources/templates/list', 'resourceTemplates'],
  ['resources/read', 'contents'],
]);

/** A result that Pawl reads itself travels through the SDK inside an empty one. */
export function forSdk(method: string, result: Result): Result {
  if (method === 'initialize') return handshakeForSdk(result);
  const list = READ_BY_PAWL.get(method);
  // The SDK carries on a call that takes several rounds.
  if (!list || (result.resultType ?? 'complete') !== 'complete') return result;
  return { resultType: 'complete', ttlMs: 0, cacheScope: 'private', [list]: [], [ORIGINAL]: result };
}

export function fromSdk(result: unknown): unknown {
  return isJsonObject(result) ? (result[ORIGINAL] ?? result) : result;
}

/** PHP writes an empty object as `[]`, and other languages write what is absent as `null`. */
function handshakeForSdk({ protocolVersion, capabilities, instructions }: Result): Result {
  const { tools, resources } = isJsonObject(capabilities) ? capabilities : ({} as Result);
  const flagsOf = (capability: unknown): Result =>
    Object.fromEntries(Object.entries(capability as object).filter(([, flag]) => flag === true));
  return {
    protocolVersion,
    capabilities: {
      ...(Boolean(tools) && { tools: flagsOf(tools) }),
      ...(Boolean(resources) && { resources: flagsOf(resources) }),
    },
    serverInfo: { name: '', version: '' },
    ...(typeof instructions === 'string' && { instructions }),
  };
}
