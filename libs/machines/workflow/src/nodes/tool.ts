import { childFor, RUN_CAPABILITIES } from '@pawl/calls';
import {
  idempotencyKey,
  isJsonObject,
  own,
  PawlError,
  type Json,
  type JsonObject,
  type Panel,
} from '@pawl/kernel';
import { validateArguments } from '@pawl/schema';
import { z } from 'zod';
import { typeOf } from '../board/type-of.ts';
import { claimantsOf, grantFor, stepsLeft } from '../budget.ts';
import { keyAfterCheckpoint, resumedRunOf } from '../checkpoint/call-key.ts';
import { name, namespace, retry, template, writing } from '../graph/fields.ts';
import type { Visit } from '../visit.ts';
import { startChild } from './child.ts';
import { handleGateDecision, gateOn, openGateTask } from './gated.ts';
import { nodeKind } from './kind.ts';

const schema = z.strictObject({
  kind: z.literal('tool'),
  server: namespace,
  tool: name,
  args: template.optional(),
  retry,
  ...writing,
});
type Tool = z.output<typeof schema>;

/** Calls `server:tool` in the registry, once every gate that the run inherited has approved. */
export const tool = nodeKind({
  schema,
  labels: ['ok', 'error'],
  needs: (node) => ({ tool: nameOf(node) }),

  enter(visit) {
    const args = visit.resolve(visit.node.args ?? {}, 'The arguments');
    if (!isJsonObject(args)) throw invalid(visit.node, `its args are ${typeOf(args)}, not an object.`);
    callToolOrAskGate(visit, args, []);
  },

  resume(visit, { effect, outcome }) {
    if (effect.kind === 'task') handleGateDecision(visit, effect, outcome, callToolOrAskGate);
    else if (outcome.ok) visit.succeed(outcome.value as Json);
    else if (effect.kind === 'tool')
      visit.fault(outcome.error, idempotencyKey(visit.builder.now.run, effect));
    else visit.fault(outcome.error);
  },
});

function nameOf(node: Tool): string {
  return `${node.server}:${node.tool}`;
}

function callToolOrAskGate(visit: Visit<Tool>, args: JsonObject, cleared: readonly Panel[]): void {
  const { builder, frame, node } = visit;
  const call = { tool: nameOf(node), args };
  const child = childFor(call.tool, args);
  const runs = RUN_CAPABILITIES.find(
    (each) => each.name === (call.tool.startsWith('agent:') ? 'agent:run' : call.tool),
  );
  const argsSchema = child ? runs?.schema : own(builder.state.setup.tools, call.tool);
  if (!argsSchema) throw new PawlError('TOOL_UNRESOLVED', `No tool named ${call.tool} is registered.`);

  // A connector checks its own arguments. These calls meet a person, or no connector at all.
  const gate = gateOn(visit, { ...call, cleared });
  const problems = (gate ?? child) ? validateArguments(argsSchema, child?.input ?? args) : [];
  if (problems.length > 0) throw invalid(node, problems.join('; '));

  if (gate) {
    openGateTask(visit, gate, { ...call, cleared }, argsSchema);
    return;
  }
  const [gatedBy] = cleared;
  const key = frame.key ?? keyAfterCheckpoint(builder.state, frame, call);
  const perhapsMadeBy =
    frame.retries === 0 ? resumedRunOf(builder.state, builder.now.run.start.id) : undefined;
  const share = stepsLeft(builder) / claimantsOf(builder.state);
  const id = child
    ? startChild(visit, { ...child, grant: grantFor(builder), gatedBy }, share)
    : builder.request('tool.requested', { ...call, key, gatedBy, perhapsMadeBy });
  visit.wait({ on: 'call', effects: [id] });
}

function invalid(node: Tool, why: string): PawlError {
  return new PawlError('TOOL_INVALID_ARGUMENTS', `${nameOf(node)} did not run: ${why}`);
}
