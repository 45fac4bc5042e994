import { own, PawlError, type ModelResponse } from '@pawl/kernel';
import { z } from 'zod';
import { holds } from '../board/holds.ts';
import { agentRef, name, named, reads, text } from '../graph/fields.ts';
import { predicate } from '../graph/predicate.ts';
import { ask } from './asking.ts';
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
    const { node, board, meter } = visit;
    const { cases = [] } = node;
    const index = cases.findIndex(({ when }) => holds(when, board, meter));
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
      visit.stride.warn(`A semantic branch took its default: ${error.message}`);
    }
    visit.go('default', node.default);
  },

  resume(visit, { outcome }) {
    const { node, stride, frame } = visit;
    if (!outcome.ok) {
      visit.go('default', node.default);
      return;
    }
    const response = outcome.value as ModelResponse;
    stride.record({ type: 'workflow.answered', data: { frame: frame.id, response } });
    const choices = node.semantic?.choices ?? {};
    const label = chosen(response.text, Object.keys(choices));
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

/** An exact answer wins. Otherwise the longest label in it does, so `not ok` is never read as `ok`. */
function chosen(answer: string, labels: readonly string[]): string | undefined {
  const said = answer.trim();
  if (labels.includes(said)) return said;
  return labels
    .toSorted((a, b) => b.length - a.length)
    .find((label) => said.toLowerCase().includes(label.toLowerCase()));
}
