import { messageOf, PRIORITIES, RUN_TYPES, safeParse } from '@pawl/kernel';
import {
  CATCH_UPS,
  OVERLAPS,
  parseStart,
  SCHEDULE_NAME,
  startSchema,
  Ticks,
  type Schedule,
} from '@pawl/protocol/schedule';
import { mapping } from '@pawl/schema';
import { z } from 'zod';

const object = z.record(z.string(), z.unknown());

const cron = z
  .string()
  .trim()
  .overwrite((expression) => expression.replace(/\s+/g, ' '))
  .superRefine((expression, context) => {
    const message = cronProblem(expression);
    if (message !== undefined) context.addIssue({ code: 'custom', message });
  });

const schedule = mapping({
  cron,
  timeZone: z.string().refine(isTimeZone, 'must be an IANA time zone, such as Europe/Berlin.').default('UTC'),
  type: z.enum(RUN_TYPES),
  input: object,
  context: object.optional(),
  priority: z.enum(PRIORITIES).optional(),
  overlap: z.enum(OVERLAPS).default('skip'),
  catchUp: z.enum(CATCH_UPS).default('latest'),
}).superRefine(checkStart) as z.ZodType<Schedule>;

export const schedulesSchema = z.record(z.string(), schedule).superRefine((schedules, context) => {
  const message =
    'needs a name of up to 64 letters, digits, "_" or "-" that begins with a letter or a digit.';
  for (const name of Object.keys(schedules))
    if (!SCHEDULE_NAME.test(name)) context.addIssue({ code: 'custom', path: [name], message });
});

/** What every tick would be refused for is refused here, once. */
function checkStart(
  { type, input, context }: { type: string; input: object; context?: object },
  check: z.RefinementCtx,
): void {
  const issues = safeParse(startSchema, { type, input }).error?.issues ?? [];
  for (const issue of issues) {
    const unknownKey = issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [];
    const message = unknownKey.length > 0 ? `is no input of ${type}.` : `${issue.message}.`;
    check.addIssue({ code: 'custom', path: [...issue.path, ...unknownKey], message });
  }
  try {
    if (issues.length === 0) parseStart({ type, input, context });
  } catch (error) {
    check.addIssue({ code: 'custom', message: `cannot be started. ${messageOf(error)}` });
  }
}

function cronProblem(expression: string): string | undefined {
  const fields = expression.split(' ').length;
  // The library would take text with a colon for the date of a single run.
  if (expression.includes(':') || (!expression.startsWith('@') && fields !== 5 && fields !== 6))
    return 'must have five fields, as "0 2 * * *" has, or six with the seconds first.';
  try {
    const isEverDue = new Ticks({ cron: expression, timeZone: 'UTC' }).after(0) !== undefined;
    return isEverDue ? undefined : 'names a date that never comes.';
  } catch (error) {
    return `cannot be read: ${messageOf(error).replace(/^CronPattern: |\.$/g, '')}.`;
  }
}

function isTimeZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return true;
  } catch {
    return false;
  }
}
