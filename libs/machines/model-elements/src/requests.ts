import type { Decision, Json, JsonObject, RunType, UnnamedRequest } from '@pawl/kernel';
import type { Budget } from './budget.ts';
import { replySchema } from './people.ts';
import { sealedForChild, type Seals } from './seals.ts';
import type { TaskDefinition } from './task-definition.ts';
import type { Term } from './term.ts';

// A process and a case ask people, and start one another, in the same way.

interface HumanTask extends Partial<Pick<TaskDefinition, 'outputs'>> {
  readonly id: string;
  readonly name?: string;
  readonly documentation?: string;
}

/** Opens the task that shows these variables to the groups. */
export function humanTaskRequest(
  task: HumanTask,
  groups: readonly string[],
  variables: JsonObject,
): UnnamedRequest {
  const payload = { title: task.name, description: task.documentation, element: task.id, variables };
  return {
    type: 'task.opened',
    data: { groups, question: { kind: 'input', schema: replySchema(task), payload } },
  };
}

/** What the person replied, from the value with which their task ended. */
export function replyOf(decision: Json): Json {
  return (decision as Decision).value ?? null;
}

interface CallTask {
  readonly id: string;
  readonly inputs?: readonly { readonly name: string; readonly value?: Term }[];
}

interface ChildRun {
  readonly type: RunType;
  /** The members of its input that name its definition. */
  readonly target: JsonObject;
  readonly variables: JsonObject;
  readonly budget?: Budget;
}

/** Starts the child run of a call task. The child inherits the seals of the variables that it gets. */
export function childRunRequest({ id, inputs }: CallTask, child: ChildRun, seals: Seals): UnnamedRequest {
  const { type, target, variables, budget } = child;
  const sealed = sealedForChild(seals, id, inputs);
  const input = { ...target, variables, ...(sealed && { sealed }) };
  return { type: 'child.started', data: { type, input, grant: { gates: [], ...budget } } };
}
