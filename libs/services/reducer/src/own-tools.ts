import { RECALL } from '@pawl/agent';
import { findPending, type JsonObject, type Outcome, type Run } from '@pawl/kernel';
import type { OwnCall } from '@pawl/protocol';
import type { BaseCore } from '@pawl/runtime';
import { loadSkill } from './load-skill.ts';
import { recall } from './recall.ts';

export type OwnToolsCore = Pick<BaseCore, 'runs' | 'transcripts' | 'definitions'>;

/** Reads from the store, and changes nothing. It rejects only if the store fails, and is then tried again. */
export type OwnTool = (core: OwnToolsCore, run: Run, args: JsonObject) => Promise<Outcome>;

const TOOLS = new Map<string, OwnTool>([
  [RECALL.name, recall],
  ['pawl:skill', loadSkill],
]);

/** Answers a call in the namespace `pawl`. The reducer does, so that it needs no tool worker. */
export async function callOwnTool(core: OwnToolsCore, runId: string, { effectId }: OwnCall): Promise<void> {
  const run = await core.runs.load(runId);
  const call = run && findPending(run, effectId);
  if (!run || call?.kind !== 'tool') return;
  const outcome: Outcome = (await TOOLS.get(call.tool)?.(core, run, call.args)) ?? {
    ok: false,
    error: { code: 'TOOL_UNRESOLVED', message: `No tool named ${call.tool} is registered.` },
  };
  await core.runs.apply(runId, { type: 'settle', effectId, attempt: call.attempt, outcome });
}
