import { allOf, partsOf, type Cast, type Plot } from './plot.ts';
import { mapping, ours, tag, variableOf, type Attributes } from './xml.ts';

const NAMESPACES = {
  xmlns: 'http://www.omg.org/spec/CMMN/20151109/MODEL',
  'xmlns:p': 'https://kirto.dev/spec/flow/cmmn',
};

/** A plan item's id, and one of its standard events. */
type Event = readonly [string, string];

/** The plot as CMMN files, whose cases have the names of their plots. Each ends with its trail in `result`. */
export function casesOf(plot: Plot, cast: Cast): { file: string; source: string }[] {
  return allOf(plot)
    .filter((each) => each === plot || each.kind === 'spawned')
    .map((each) => {
      const plan = tag('casePlanModel', { id: 'plan' }, body(each, cast, 'result'));
      return {
        file: `${each.name}.cmmn`,
        source: tag('definitions', NAMESPACES, tag('case', { id: each.name }, plan)),
      };
    });
}

function body(plot: Plot, cast: Cast, into: string): string {
  const parts = partsOf(plot);
  const done = (part: Plot): Event => [`do.${part.name}`, 'complete'];
  const items = parts.map((part, index) => {
    const before = plot.kind === 'together' || plot.kind === 'each' ? undefined : parts[index - 1];
    if (!before || plot.kind !== 'loop') return itemOf(part, cast, before ? [done(before)] : []);
    const rest = `rest.${part.name}`;
    const timer = tag('timerExpression', {}, 'PT0.7S') + onPart('planItemStartTrigger', done(before));
    return item('timerEventListener', { id: rest }, [], timer) + itemOf(part, cast, [[rest, 'occur']]);
  });
  const gathered = mapping(into, `=[${parts.map(variableOf).join(', ')}]`);
  return items.join('') + item('milestone', { id: `gather.${plot.name}` }, parts.map(done), gathered);
}

function itemOf(plot: Plot, cast: Cast, after: readonly Event[]): string {
  const { name } = plot;
  const [id, into] = [`do.${name}`, variableOf(plot)];
  /** A leaf that fails leaves its error's code. */
  const fallible = (type: string, inputs: Attributes, source?: string, beside = ''): string => {
    const given = Object.entries(inputs).map(([name, value]) => tag('p:input', { name, value }));
    const call = ours('taskDefinition', { type }, ...given, tag('p:output', { name: into, source }));
    const caught = item(
      'milestone',
      { id: `${id}.error` },
      [[`${id}.call`, 'fault']],
      mapping(into, '=fault.code'),
    );
    return item(
      'stage',
      { id, autoComplete: 'true' },
      after,
      item('task', { id: `${id}.call` }, [], call) + caught + beside,
    );
  };
  switch (plot.kind) {
    case 'call':
      return fallible(plot.tool, { [cast.argument]: name });
    case 'agent': {
      const { agentRef, tools = [] } = cast.governed?.plays(name)
        ? cast.governed
        : { agentRef: cast.agentRef };
      return fallible(
        'agent:run',
        { agentRef, prompt: cast.promptOf(name) },
        'text',
        discretionary(name, tools, cast),
      );
    }
    case 'ask':
      return item('humanTask', { id, name }, after, mapping(into));
    case 'spawned':
      return item('caseTask', { id, caseRef: name }, after, mapping(into, 'result'));
    default:
      return item('stage', { id }, after, body(plot, cast, into));
  }
}

/** The id of the item by which the agent of a part calls a tool. */
export function itemFor(name: string, tool: string): string {
  return `${name}_${tool}`.replace(/\W/g, '_');
}

function discretionary(name: string, tools: readonly string[], { argument }: Cast): string {
  const repeated = tag('itemControl', {}, tag('repetitionRule'));
  const uses = tools.map((tool) =>
    tag(
      'discretionaryItem',
      { id: itemFor(name, tool), definitionRef: `${itemFor(name, tool)}.call` },
      repeated,
    ),
  );
  const tasks = tools.map((type) =>
    tag(
      'task',
      { id: `${itemFor(name, type)}.call` },
      ours('taskDefinition', { type }, tag('p:input', { name: argument })),
    ),
  );
  return tag('planningTable', {}, ...uses) + tasks.join('');
}

/** A plan item that enters after all of these events, with its sentry and its definition. */
function item(
  kind: string,
  { id, ...rest }: Attributes & { id: string },
  after: readonly Event[],
  content: string,
): string {
  const [sentryRef, definitionRef] = [`${id}.sentry`, `${id}.definition`];
  const sentry = tag('sentry', { id: sentryRef }, ...after.map((event) => onPart('planItemOnPart', event)));
  const entry = after.length > 0 ? tag('entryCriterion', { sentryRef }) : '';
  return (
    tag('planItem', { id, definitionRef }, entry) +
    (entry && sentry) +
    tag(kind, { id: definitionRef, ...rest }, content)
  );
}

function onPart(kind: string, [sourceRef, event]: Event): string {
  return tag(kind, { sourceRef }, tag('standardEvent', {}, event));
}
