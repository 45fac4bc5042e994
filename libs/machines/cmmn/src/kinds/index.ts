import { call } from './call.ts';
import { humanTask } from './human-task.ts';
import type { Kind, Task } from './kind.ts';
import { task } from './task.ts';

const KINDS: Readonly<Record<Task['kind'], Kind>> = {
  task,
  humanTask,
  processTask: call('process:start', 'processRef'),
  caseTask: call('case:start', 'caseRef'),
};

export function kindOf({ kind }: Task): Kind {
  return KINDS[kind];
}
