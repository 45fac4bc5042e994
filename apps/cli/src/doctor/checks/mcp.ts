import { describeServers } from '@pawl/project';
import type { Check, Finding } from '../check.ts';

/** Starts or reaches each server as a tool worker here would, and lists its tools. It calls none. */
export const mcp: Check = async ({ config, isEmbedded, isRemote }) => {
  if (isRemote) return [];
  return (await describeServers(config)).map(([name, offering]): Finding => {
    if (offering.ok) {
      const { capabilities, prefixes } = offering.value;
      const owns = prefixes.filter(
        (prefix) => !prefixes.some((other) => other !== prefix && prefix.startsWith(other)),
      );
      const resources = owns.length > 0 ? ` It owns the URIs that begin with ${owns.join(', ')}` : '';
      return { status: 'ok', message: `${name} answers. Tools: ${capabilities.length}.${resources}` };
    }
    const { message } = offering.error;
    const fix = `Check mcp.${name} in the configuration, and that the server runs.`;
    return isEmbedded
      ? { status: 'fail', message, fix }
      : { status: 'warn', message: `${message} Only tool workers need it.`, fix };
  });
};
