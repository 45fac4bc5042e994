import { PawlError } from '@pawl/kernel';
import { loadApis } from '@pawl/project';
import type { Check, Finding } from '../check.ts';

/** Reads each document as a tool worker here would. It calls no API. */
export const openapi: Check = async ({ config, isEmbedded, isRemote }) => {
  if (isRemote) return [];
  const findings: Finding[] = [];
  for (const name of Object.keys(config.openapi ?? {})) {
    const fix = `Check openapi.${name} in the configuration, and its document.`;
    try {
      for (const { connector, notices } of await loadApis(config, (each) => each === name)) {
        const tools = Object.keys(connector.operations).length;
        findings.push({ status: 'ok', message: `The document of ${name} can be read. Tools: ${tools}.` });
        for (const notice of notices) findings.push({ status: 'warn', message: `${name}: ${notice}`, fix });
      }
    } catch (error) {
      if (!(error instanceof PawlError)) throw error;
      const { message } = error;
      findings.push(
        isEmbedded
          ? { status: 'fail', message, fix }
          : { status: 'warn', message: `${message} Only tool workers need it.`, fix },
      );
    }
  }
  return findings;
};
