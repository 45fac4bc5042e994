import { covers, namespaceOf } from '@pawl/kernel';
import { unknownKeywords } from '@pawl/schema';
import type { Document } from './document.ts';
import { isModelAlias } from './foreign-keys.ts';
import { hasGate, type AgentSpec } from './spec.ts';

/** Valid CEL, but far more often a shell variable than an input. */
const SHELL_VARIABLE = /(?<!\\)\$\{([A-Z][A-Z0-9_]{0,63})\}/;

/** A sentence without quotes, with the lines that continue it. */
const UNQUOTED_TEXT = /^(description|instruction):(?!\s*["'|>])(.*(?:\n[ \t].*)*)/gm;

/** What a valid spec does that its author may not expect. */
export function* noticesFor(spec: AgentSpec, document: Document): Generator<string> {
  if (hasGate(spec)) yield* gateNotices(spec);
  yield* frontmatterNotices(document);
  for (const { provider, model, temperature, reasoningEffort = 'none' } of [
    spec,
    ...(spec.fallbacks ?? []),
  ]) {
    if (provider === 'anthropic' && temperature !== undefined && reasoningEffort !== 'none')
      yield `Anthropic takes no temperature while a model thinks, so ${model} gets only the reasoningEffort.`;
  }
  if (document.isSkill && spec.instruction !== document.body.trim()) {
    yield 'Run as an agent, it keeps each ${…} in its code blocks as text. To have those filled in, add "mode: static".';
  }
  const variable = SHELL_VARIABLE.exec(spec.instruction)?.[1];
  if (variable !== undefined && document.isSkill) {
    yield `Run as an agent, it reads \${${variable}} as an input. Loaded as a skill, it is left as it is.`;
  } else if (variable !== undefined) {
    yield `The instruction reads \${${variable}} as an input, so a run without one fails. If it is a shell variable, write \\\${${variable}}.`;
  }
  const unknown = spec.outputSchema ? unknownKeywords(spec.outputSchema) : [];
  for (const keyword of unknown.slice(0, 5)) {
    yield `JSON Schema has no ${JSON.stringify(keyword.slice(0, 80))}, so it checks nothing in the outputSchema. Check its spelling.`;
  }
}

/** What Pawl makes of a frontmatter that was written for another product, or for a reader who is not YAML. */
export function* frontmatterNotices({ frontmatter, written, ignoredKeys }: Document): Generator<string> {
  for (const [, key = '', text = ''] of frontmatter.matchAll(UNQUOTED_TEXT)) {
    if (/\s#/.test(text))
      yield `YAML takes the ${key} from its # on for a comment. If that is part of the text, put the text in quotes.`;
  }
  if ((written['allowed-tools'] ?? null) !== null) {
    yield 'allowed-tools grants nothing in Pawl. An agent may call the tools in its allowedToolNamespaces.';
  }
  if (ignoredKeys.length > 0) {
    const keys = ignoredKeys.slice(0, 10).map((key) => JSON.stringify(key.slice(0, 60)));
    yield `Pawl does not use ${keys.join(', ')}${ignoredKeys.length > keys.length ? ' and more' : ''}.`;
  }
  if (isModelAlias(written.model)) {
    yield `${JSON.stringify(written.model)} is no model's id, and a run of this file sends it to the provider as it is. Give an id, or remove model to use the default.`;
  }
}

function* gateNotices(spec: AgentSpec): Generator<string> {
  const { deadlineSeconds, approvalTimeoutSeconds, allowedToolNamespaces: allowed } = spec;
  if (deadlineSeconds > 0 && deadlineSeconds <= approvalTimeoutSeconds) {
    yield `The deadline of ${deadlineSeconds} s leaves people less than the approval timeout of ${approvalTimeoutSeconds} s. Raise deadlineSeconds, or lower approvalTimeoutSeconds.`;
  }
  const lifetime = Math.min(deadlineSeconds || Infinity, approvalTimeoutSeconds || Infinity);
  if (spec.escalation && spec.escalation.afterSeconds >= lifetime) {
    yield `A task closes after ${lifetime} s at most, so it never escalates. Lower escalateAfterSeconds.`;
  }
  if (spec.mode === 'case') return;
  // A gate may be meant for the tools of the agents that this one calls.
  if (spec.subAgents.length > 0 || allowed.some((entry) => namespaceOf(entry) === 'agent')) return;
  for (const gate of spec.approvalNamespaces) {
    if (covers(allowed, gate) || allowed.some((entry) => covers([gate], entry))) continue;
    yield `The gate "${gate}" covers no tool in allowedToolNamespaces, so it never asks anyone. Check its spelling.`;
  }
}
