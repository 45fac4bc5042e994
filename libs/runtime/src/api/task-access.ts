import { starterGroup, type Confinement, type TaskAudience } from '@pawl/kernel';

/** Which tasks someone may see and decide. By default, all. */
export interface TaskUser extends Pick<Confinement, 'context'> {
  readonly groups?: readonly string[];
  /** Sees the tasks of other groups too. Of those, they decide only the questions of `pawl:ask`. */
  readonly oversees?: boolean;
  /** Their name, if they may answer what the runs that they started ask them. */
  readonly starter?: string;
}

export function maySeeTask(user: TaskUser, task: TaskAudience): boolean {
  return user.oversees === true || mayDecideTask(user, task);
}

export function mayDecideTask(user: TaskUser, task: TaskAudience): boolean {
  if (!user.groups || (user.oversees && task.toStarter)) return true;
  return entitlingGroup(user, task) !== undefined;
}

/**
 * The group through which the user reaches the task. A starter's group counts for that starter alone, and only on a
 * question to them, so an identity provider or a spec that names a group alike opens nothing.
 */
export function entitlingGroup({ groups = [], starter }: TaskUser, task: TaskAudience): string | undefined {
  return task.groups.find((group) =>
    task.toStarter && group.startsWith(starterGroup(''))
      ? starter !== undefined && starter === task.startedBy && group === starterGroup(starter)
      : groups.includes(group),
  );
}
