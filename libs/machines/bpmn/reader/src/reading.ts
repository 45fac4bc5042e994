import type { Inputs, Place } from '@pawl/bpmn';
import { checkTerm, type TaskDefinition, type Term } from '@pawl/model-elements';
import { kindOf, mappingsIn, taskDefinitionOf, type Element } from '@pawl/model-xml';
import { Extensions } from './extensions.ts';
import { checked, type File } from './file.ts';
import { fromTemplate } from './template.ts';

/** One flow node as it is being read. */
export class Reading {
  readonly kind: string;
  readonly extensions: Extensions;
  outputs: Place['outputs'];

  constructor(
    readonly element: Element,
    readonly file: File,
  ) {
    this.kind = kindOf(element);
    this.extensions = new Extensions(element, file.findings);
  }

  /** Gives a stand-in, so that reading goes on and finds every problem. */
  refuse(why: string): { kind: 'pass' } {
    this.file.findings.refuse(this.element, why);
    return { kind: 'pass' };
  }

  notice(what: string): void {
    this.file.findings.notice(this.element, what);
  }

  term(term: Term, what: string, check = checkTerm): Term {
    return checked(term, check, what, this.element, this.file.findings);
  }

  service(): { kind: 'service'; definition: TaskDefinition } | undefined {
    const holder = this.extensions.element('taskDefinition')
      ? this.element
      : fromTemplate(this.element, this.extensions);
    const definition = holder && taskDefinitionOf(holder, this.file.findings);
    if (!definition) return undefined;
    this.inputsOf(definition);
    return { kind: 'service', definition: { ...definition, outputs: [] } };
  }

  /** Takes the outputs of the node's `mapping`, and gives the inputs. */
  mapping(): Inputs | undefined {
    const mapping = this.extensions.element('mapping');
    return mapping && this.inputsOf(mappingsIn(mapping, this.element, this.file.findings));
  }

  outputMapping(): void {
    if (this.mapping()) this.refuse('Its mapping takes only outputs.');
  }

  private inputsOf({ inputs, outputs }: Omit<TaskDefinition, 'type'>): Inputs | undefined {
    if (outputs.length > 0) this.outputs = outputs;
    for (const { name, value } of inputs) {
      if (value === undefined) this.refuse(`Its input ${JSON.stringify(name)} needs a value.`);
    }
    return inputs.length > 0 ? inputs.map(({ name, value = '' }) => ({ name, value })) : undefined;
  }
}
