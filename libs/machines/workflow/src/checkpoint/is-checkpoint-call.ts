import { namespaceOf, type JsonObject } from '@pawl/kernel';
import { envelopeIn, stateTool } from './envelope.ts';

/** Whether a call reads or writes an envelope. Its server must refuse a second write of one, so either may repeat. */
export function isCheckpointCall(tool: string, args: JsonObject): boolean {
  const server = namespaceOf(tool);
  if (tool === stateTool({ server }, 'get')) return typeof args.key === 'string';
  return tool === stateTool({ server }, 'put') && envelopeIn(args) !== undefined;
}
