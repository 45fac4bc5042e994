import { forkSchema } from '@pawl/protocol';
import { z } from 'zod';
import type { Operation } from '../operation.ts';
import { run } from '../responses/runs.ts';
import * as responses from '../responses/schedules.ts';

export const triggerRequest = z.strictObject({
  id: forkSchema.shape.id.describe('The id of the run. Choose one if you may retry.'),
});

export const SCHEDULE_OPERATIONS = {
  listSchedules: {
    method: 'get',
    path: '/v1/schedules',
    summary: 'List the schedules, each with its last run and its next time',
    roles: ['viewer'],
    response: responses.schedulePage,
  },
  pauseSchedule: {
    method: 'post',
    path: '/v1/schedules/{name}/pause',
    summary: 'Start no runs of a schedule until it is resumed',
    roles: ['admin'],
    response: responses.schedule,
    problems: ['SCHEDULE_NOT_FOUND'],
  },
  resumeSchedule: {
    method: 'post',
    path: '/v1/schedules/{name}/resume',
    summary: 'Go on with a paused schedule, from its next tick',
    roles: ['admin'],
    response: responses.schedule,
    problems: ['SCHEDULE_NOT_FOUND'],
  },
  triggerSchedule: {
    method: 'post',
    path: '/v1/schedules/{name}/trigger',
    summary: 'Start a run of a schedule now',
    roles: ['admin'],
    body: triggerRequest,
    response: run,
    accepted: 'The start is durably queued, and no reducer has recorded it yet.',
    problems: ['SCHEDULE_NOT_FOUND', 'RUN_ID_CONFLICT', 'BACKLOG_FULL'],
  },
} as const satisfies Record<string, Operation>;
