import { TRANSITIONS, type Criterion, type OnPart, type Transition } from '@pawl/cmmn';
import { kindOf, many, one, text, type Element } from '@pawl/model-xml';
import type { Reading } from './reading.ts';

const OF_OCCURRENCES: readonly Transition[] = ['create', 'occur', 'parentTerminate'];
const OF_WORK = TRANSITIONS.filter((each) => each !== 'occur' && each !== 'parentTerminate');

export function readCriteria(
  owner: Element,
  property: 'entryCriteria' | 'exitCriteria',
  reading: Reading,
): Criterion[] {
  return many(owner, property).map((criterion, index) => {
    const sentry = one(criterion, 'sentryRef');
    const ifPart = one(sentry, 'ifPart');
    const parts = many(sentry, 'onParts');
    if (!sentry || kindOf(sentry) !== 'sentry')
      reading.findings.refuse(criterion, 'Its sentryRef must name a sentry.');
    else if (ifPart && !one(ifPart, 'condition'))
      reading.findings.refuse(sentry, 'Its ifPart has no condition. Write one, or remove the ifPart.');
    else if (!ifPart && parts.length === 0)
      reading.findings.refuse(
        sentry,
        'It has neither an on-part nor an ifPart, so it would hold nothing back.',
      );
    return {
      id: criterion.id ?? `${property} ${index + 1}`,
      on: parts.filter((part) => kindOf(part) === 'planItemOnPart').map((part) => readOnPart(part, reading)),
      if: ifPart && reading.condition(ifPart),
    };
  });
}

/** Also reads a timer's start trigger, which has the same parts. */
export function readOnPart(part: Element, { findings }: Reading): OnPart {
  const source = one(part, 'sourceRef');
  const criterion = one(part, 'exitCriterionRef');
  const transition = (text(part, 'standardEvent') ?? (criterion ? 'exit' : '')) as Transition;
  const definition = one(source, 'definitionRef');
  const possible = definition && /^milestone$|Listener$/.test(kindOf(definition)) ? OF_OCCURRENCES : OF_WORK;
  if (!source || !definition)
    findings.refuse(part, 'Its sourceRef must name a plan item or a discretionary item.');
  else if (!possible.includes(transition)) {
    findings.refuse(
      part,
      `It waits for ${JSON.stringify(transition)}, which never happens to ${source.id ?? ''}. Its events are ${possible.join(', ')}.`,
    );
  } else if (criterion && (transition !== 'exit' || criterion.$parent !== source)) {
    findings.refuse(
      part,
      'Its exitCriterionRef must name an exit criterion of its source, and its event must be exit.',
    );
  }
  return { source: source?.id ?? '', transition, criterion: criterion?.id };
}
