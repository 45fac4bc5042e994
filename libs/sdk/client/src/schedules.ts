import { segment, type Connection } from './connection.ts';
import type { Page, Run, Schedule } from './types.ts';

/** The schedules in the gateway's configuration. An unknown name is `SCHEDULE_NOT_FOUND`. */
export interface Schedules {
  /** All of them, by name. */
  list(): Promise<Page<Schedule>>;
  pause(name: string): Promise<Schedule>;
  /** The ticks that fell during the pause are not caught up. */
  resume(name: string): Promise<Schedule>;
  /** Starts a run now, even if the schedule is paused or busy. The same `id` again returns the same run. */
  trigger(name: string, options?: { readonly id?: string }): Promise<Run>;
}

export function httpSchedules(connection: Connection): Schedules {
  const pathOf = (name: string, action: string): string => `/v1/schedules/${segment(name)}/${action}`;
  return {
    list: () => connection.json('GET', '/v1/schedules'),
    pause: async (name) => connection.json('POST', pathOf(name, 'pause')),
    resume: async (name) => connection.json('POST', pathOf(name, 'resume')),
    trigger: async (name, { id = crypto.randomUUID() } = {}) =>
      connection.json('POST', pathOf(name, 'trigger'), { body: { id } }),
  };
}
