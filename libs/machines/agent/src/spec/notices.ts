import { covers, namespaceOf } from '@pawl/kernel';
import { unknownKeywords } from '@pawl/schema';
import type { Fields } from './fields.ts';
import { hasGate, type AgentSpec } from './spec.ts';

/** Valid CEL, but far more often a shell variable than an input. */
const SHELL_VARIABLE = /(?<!\\)\$\{([A-Z][A-Z0-9_]{0,63})\}/;

/** What a valid spec does that its author may not expect. `fields` has the configuration's defaults in. */
export function* noticesFor(spec: AgentSpec, fields: Fields): Generator<string> {
  if (hasGate(spec)) yield* gateNotices(spec);
  if (fields['allowed-tools'] !== undefined) {
    yield 'allowed-tools grants nothing in Pawl. List the tools that this agent may call in allowedToolNamespaces.';
  }
  const variable = SHELL_VARIABLE.exec(spec.instruction)?.[1];
  if (variable !== undefined) {
    yield `The instruction reads \${${variable}} as an input, so a run without one fails. If it is a shell variable, write \\\${${variable}}.`;
  }
  const unknown = spec.outputSchema ? unknownKeywords(spec.outputSchema) : [];
  for (const keyword of unknown.slice(0, 5)) {
    yield `JSON Schema has no ${JSON.stringify(keyword.slice(0, 80))}, so it checks nothing in the outputSchema. Check its spelling.`;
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
