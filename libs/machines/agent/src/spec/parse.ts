import type { Fallback } from '@pawl/kernel';
import { readYaml, type Problem } from '@pawl/schema';
import { z } from 'zod';
import { escapeCodeBlocks } from './code-blocks.ts';
import { conflictsIn } from './conflicts.ts';
import { withDefaults } from './defaults.ts';
import { readDocument, type Document } from './document.ts';
import { fieldsSchema, type Fields } from './fields.ts';
import { templateProblems } from './instruction.ts';
import { noticesFor } from './notices.ts';
import { targetOf, type AgentSpec, type SpecDefaults } from './spec.ts';

export type ParsedSpec =
  { ok: true; spec: AgentSpec; notices: string[] } | { ok: false; problems: Problem[] };

/** Reads a SKILL.md as an agent that can run. Never throws. */
export function parseSpec(text: string, defaults: SpecDefaults): ParsedSpec {
  const document = readDocument(text);
  if ('message' in document) return { ok: false, problems: [document] };
  const read = readYaml(document.frontmatter, schemaFor(document));
  if (!read.ok) return read;

  const fields = withDefaults(read.value, defaults);
  const problems: Problem[] = Array.from(conflictsIn(fields, defaults), ({ key, message }) => ({
    ...read.locate([key]),
    message,
  }));

  const body = (document.isSkill ? escapeCodeBlocks(document.body) : document.body).trim();
  const keyed = fields.instruction?.trim() ?? '';
  const keyPlace = read.locate(['instruction']);
  if (body && keyed) {
    problems.push({ ...keyPlace, message: 'The instruction is given both here and as the body. Keep one.' });
  }
  const instruction = body || keyed;
  problems.push(
    ...templateProblems(instruction, document.source, body ? document.closingLine : keyPlace.line),
  );

  const spec = problems.length === 0 ? toSpec(fields, instruction) : undefined;
  return spec ? { ok: true, spec, notices: [...noticesFor(spec, document)] } : { ok: false, problems };
}

function schemaFor({ written, ignoredKeys }: Document): z.ZodType<Fields> {
  if (ignoredKeys.length === 0) return fieldsSchema;
  const ignored = new Set(ignoredKeys);
  const kept = Object.entries(written).filter(([key]) => !ignored.has(key));
  return z.preprocess(() => Object.fromEntries(kept), fieldsSchema);
}

function toSpec(fields: Fields, instruction: string): AgentSpec | undefined {
  const { provider, model, maxIterations, escalateAfterSeconds: afterSeconds } = fields;
  if (provider === undefined || model === undefined || maxIterations === undefined) return undefined;
  // One without a provider or a model is a conflict, and never gets here.
  const fallbacks = fields.fallbacks?.map(withoutUndefined) as Fallback[] | undefined;
  return withoutUndefined({
    name: fields.name,
    description: fields.description,
    mode: fields.mode === 'case' ? fields.mode : undefined,
    discretionaryItems: fields.discretionaryItems,
    ...targetOf({ ...fields, provider, model, fallbacks: fallbacks?.length ? fallbacks : undefined }),
    instruction,
    allowedToolNamespaces: fields.allowedToolNamespaces,
    approvalNamespaces: fields.approvalNamespaces,
    approvalWhen: fields.approvalWhen,
    approvalMode: fields.approvalMode ?? 'before',
    approvers: fields.approvers.length > 0 ? fields.approvers : ['approvers'],
    approvalTimeoutSeconds: fields.approvalTimeoutSeconds,
    approvalsRequired: fields.approvalsRequired,
    escalation: afterSeconds === undefined ? undefined : { afterSeconds, groups: fields.escalateTo },
    maxIterations,
    deadlineSeconds: fields.deadlineSeconds ?? 0,
    maxTotalTokens: fields.maxTotalTokens ?? 0,
    maxCost: fields.maxCost,
    outputKey: fields.outputKey,
    outputSchema: fields.outputSchema,
    subAgents: fields.subAgents,
    maxDepth: Math.max(fields.maxDepth, 1),
    propagateToolErrors: fields.propagateToolErrors,
    parallelToolCalls: fields.parallelToolCalls,
    contextTokens: fields.contextTokens,
    skills: fields.skills.length > 0 ? fields.skills : undefined,
    askUser: fields.askUser,
    onReject: fields.onReject,
    auditTurns: fields.auditTurns,
  });
}

/** So that a spec equals itself after a trip through JSON. */
function withoutUndefined<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== undefined)) as T;
}
