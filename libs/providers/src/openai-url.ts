import type { ModelTarget } from '@pawl/kernel';

/** A portal gives the URL of a whole operation, and Pawl appends that part itself. */
export const OPERATION = /\/(chat\/completions|responses)\/?$/;

const AZURE_HOST =
  /\.(openai|cognitiveservices|services\.ai|api\.cognitive)\.(azure\.(com|us|cn)|microsoft\.(com|us))$/;
/** A resource's endpoint, or a Foundry project's. Neither names an API. */
const AZURE_ROOT = /^(\/openai|\/api\/projects\/[^/]+)?\/?$/;

export function isAzureHost({ hostname }: URL): boolean {
  return AZURE_HOST.test(hostname);
}

export function isAzureRoot(path: string): boolean {
  return AZURE_ROOT.test(path);
}

/** Which of OpenAI's APIs a target speaks. Its stored turns are in that format, so nothing but the target decides. */
export function openaiApi({ api, baseURL }: ModelTarget): 'responses' | 'chat' {
  if (api !== undefined) return api;
  if (baseURL === undefined) return 'responses';
  const url = new URL(baseURL);
  const responses = /\/responses\/?$/.test(url.pathname) || (isAzureHost(url) && isAzureRoot(url.pathname));
  return responses ? 'responses' : 'chat';
}
