import { renderTemplate } from '@pawl/expressions';
import { PawlError, type JsonObject } from '@pawl/kernel';

const GROUP = /^\P{Cc}{1,256}$/u;

/**
 * Fills in the templates in the names of groups. They can read only `context`, which neither a model nor a tool
 * can change. Throws `EXPRESSION_ERROR`.
 */
export function renderGroups(groups: readonly string[], context: JsonObject): string[] {
  return [...new Set(groups.map((template) => renderGroup(template, context)))];
}

function renderGroup(template: string, context: JsonObject): string {
  const refusal = (why: string): PawlError =>
    new PawlError('EXPRESSION_ERROR', `The group ${JSON.stringify(template)} ${why}`);
  let name: string;
  try {
    name = renderTemplate(template, { inputs: {}, context });
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    throw refusal(
      `cannot be filled in from the run's context, which is all that it may read. ${error.message}`,
    );
  }
  if (!GROUP.test(name)) throw refusal('must come to one line of 1 to 256 characters.');
  return name;
}
