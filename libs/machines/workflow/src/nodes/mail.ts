import { renderTemplate } from '@pawl/expressions';
import { LIMITS, own, PawlError, type Json } from '@pawl/kernel';
import { CONTENT, type Predicate } from '../graph/predicate.ts';
import type { Visit } from '../visit.ts';

const PARENT_SEGMENT = /(^|[/\\]|%2f|%5c)(\.|%2e){2}($|[/\\?#]|%2f|%5c)/i;

/** From now on, what is sent to the URI is kept for this node. The template is filled in at each visit. */
export function listen(visit: Visit, template: string): void {
  const { builder, frame } = visit;
  // The text that the author wrote says which server is asked, and no value of the board can change that.
  const owner = own(builder.state.setup.owners, template);
  const uri = renderTemplate(
    template,
    { inputs: visit.board, context: builder.now.run.context },
    visit.meter,
  );
  const isFilledIn = uri !== template;
  if (uri.trim() === '' || uri.length > LIMITS.uriChars)
    throw invalidUri(template, `must come to 1 to ${LIMITS.uriChars} characters`);
  if (isFilledIn && owner !== undefined && PARENT_SEGMENT.test(uri))
    throw invalidUri(template, 'must not come to a path with ".." in it');

  if (frame.listeners.some((each) => each.node === frame.cursor && each.uri === uri)) return;
  unlisten(visit);
  builder.record({
    type: 'workflow.listened',
    data: { frame: frame.id, uri, through: isFilledIn ? owner : undefined },
  });
}

export function unlisten({ builder, frame }: Visit): void {
  if (!frame.listeners.some(({ node }) => node === frame.cursor)) return;
  builder.record({ type: 'workflow.unlistened', data: { frame: frame.id, node: frame.cursor } });
}

/** Takes the oldest of the node's mail, and gives it if it meets the condition. */
export function takeMail(visit: Visit, condition: Predicate | undefined): Json | undefined {
  const { builder, frame } = visit;
  const content = frame.listeners.find(({ node }) => node === frame.cursor)?.mail[0]?.content;
  if (content === undefined) return undefined;
  builder.record({ type: 'workflow.took', data: { frame: frame.id } });
  return !condition || visit.holds(condition, { ...visit.board, [CONTENT]: content }) ? content : undefined;
}

function invalidUri(template: string, why: string): PawlError {
  return new PawlError('EXPRESSION_ERROR', `The URI ${JSON.stringify(template)} ${why}.`);
}
