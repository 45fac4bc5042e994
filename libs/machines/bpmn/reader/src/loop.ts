import type { Loop } from '@pawl/bpmn';
import { checkCondition, checkTerm, isLiteral } from '@pawl/model-elements';
import { attributesOf, conditionOf, expressionOf, kindOf, one, text, type Element } from '@pawl/model-xml';
import { Extensions } from './extensions.ts';
import type { Reading } from './reading.ts';

/** Our `loop` says in one place what the standard says with four references to data. */
export function readLoop(reading: Reading): Loop | undefined {
  const { element, file } = reading;
  const standard = one(element, 'loopCharacteristics');
  if (!standard) return undefined;
  if (kindOf(standard) !== 'multiInstanceLoopCharacteristics') {
    reading.refuse(`Pawl cannot run its ${kindOf(standard)}. Draw the loop with a gateway.`);
    return undefined;
  }
  if ((standard.behavior ?? 'All') !== 'All')
    reading.refuse('Its instances can throw no events. Remove behavior.');

  const extensions = new Extensions(standard, file.findings);
  const ours = extensions.element('loop');
  extensions.close();
  const {
    collection = read(variable(standard, 'loopDataInputRef')),
    item = variable(standard, 'inputDataItem'),
    result = read(variable(standard, 'outputDataItem')),
    into = variable(standard, 'loopDataOutputRef'),
  } = ours ? attributesOf(ours, ['collection', 'item', 'result', 'into'], element, file.findings) : {};

  const cardinality = expressionOf(standard, 'loopCardinality');
  if ((collection === undefined) === (cardinality === undefined))
    reading.refuse('Its loop needs either a collection or a loopCardinality.');
  if ((result === undefined) !== (into === undefined))
    reading.refuse('Its loop needs both a result and a variable to collect it into, or neither.');
  const until = conditionOf(standard, 'completionCondition', file.findings);
  return {
    sequential: standard.isSequential === true,
    over: reading.term(collection ?? cardinality ?? '0', 'loop', checkOver),
    item,
    collect:
      result === undefined || into === undefined
        ? undefined
        : { result: reading.term(result, 'result'), into },
    until: until && reading.term(until, 'completionCondition', checkCondition),
  };
}

function variable(loop: Element, property: string): string | undefined {
  const data = one(loop, property);
  return text(data, 'name') ?? data?.id;
}

function read(name: string | undefined): string | undefined {
  return name && `\${inputs[${JSON.stringify(name)}]}`;
}

function checkOver(term: string): string | undefined {
  return isLiteral(term) && !/^\d+$/.test(term)
    ? 'It is neither a number nor an expression.'
    : checkTerm(term);
}
