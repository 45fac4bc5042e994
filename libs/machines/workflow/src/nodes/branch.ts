import { own, PawlError, type ModelResponse } from '@pawl/kernel';
import { z } from 'zod';
import { agentRef, name, named, reads, text } from '../graph/fields.ts';
import { predicate } from '../graph/predicate.ts';
import { ask } from './asking.ts';
import { chooseLabel } from './choose-label.ts';
import { nodeKind, type Exit, type Question } from './kind.ts';

const schema = z.strictObject({
  kind: z.literal('branch'),
  cases: z.array(z.strictObject({ when: predicate, goto: name })).optional(),
  default: name,
  agentRef,
  semantic: z
    .strictObject({
      prompt: text,
      reads,
      agentRef,
      choices: named(name).refine((choices) => Object.keys(choices).length > 0, 'must not be empty.'),
    })
    .optional(),
});

/** Routes on the board: by the first case that holds, else by a model's choice, else to its default. */
export const branch = nodeKind({
  schema,
  labels: [],
  exits: ({ cases = [], semantic, default: otherwise }) => [
    ...cases.map(({ goto }, index): Exit => [['cases', index, 'goto'], goto]),
    ...Object.entries(semantic?.choices ?? {}).map(([label, to]): Exit => [
      ['semantic', 'choices', label],
      to,
    ]),
    [['default'], otherwise],
  ],
  predicates: ({ cases = [] }) => cases.map(({ when }) => when),
  needs: (node) => ({ model: questionOf(node) }),
  question: questionOf,

  enter(visit) {
    const { node } = visit;
    const { cases = [] } = node;
    const index = cases.findIndex(({ when }) => visit.holds(when));
    const [hit, question] = [cases[index], questionOf(node)];
    if (hit) {
      visit.go(`case ${index}`, hit.goto);
      return;
    }
    try {
      if (question) {
        ask(visit, question);
        return;
      }
    } catch (error) {
      if (!(error instanceof PawlError)) throw error;
      visit.builder.warn(`A semantic branch took its default: ${error.message}`);
    }
    visit.go('default', node.default);
  },

  resume(visit, { outcome }) {
    const { node, builder, frame } = visit;
    if (!outcome.ok) {
      builder.warn(
        `A semantic branch took its default, because its model call failed with ${outcome.error.code}.`,
      );
      visit.go('default', node.default);
      return;
    }
    const response = outcome.value as ModelResponse;
    builder.record({ type: 'workflow.answered', data: { frame: frame.id, response } });
    const choices = node.semantic?.choices ?? {};
    const label = chooseLabel(response.text, Object.keys(choices));
    visit.go(label ?? 'default', (label && own(choices, label)) ?? node.default);
  },
});

function questionOf({ semantic, agentRef }: z.output<typeof schema>): Question | undefined {
  if (!semantic) return undefined;
  const labels = Object.keys(semantic.choices).join(', ');
  return {
    agentRef: semantic.agentRef ?? agentRef,
    system: 'You make one routing decision. Answer with one of the given labels, and nothing else.',
    prompt: `${semantic.prompt}\n\nThe labels: ${labels}`,
    reads: semantic.reads,
  };
}
