import {
  foldEntry,
  isAgentRun,
  isEnding,
  type Entry,
  type JsonObject,
  type KernelEvent,
  type Run,
} from '@pawl/kernel';
import { MACHINES } from '@pawl/runtime';

/** An event, and when its entry was appended to this journal. */
export type Fact<Type extends KernelEvent['type'] = KernelEvent['type']> = KernelEvent & {
  readonly type: Type;
  readonly tick: number;
  readonly at: number;
  /** The run that decided it, which for the shared part of a fork is another. */
  readonly author: string;
};

/** An agent's prompt names its script, and a graph's start or a model's id its plot. */
export function labelOf({ prompt, workflow, processId, processRef, caseRef }: JsonObject): string {
  const label = prompt ?? processId ?? processRef ?? caseRef ?? (workflow as JsonObject).start;
  return (label as string).trim().replace(/@\d+$/, '');
}

/** One run's journal, as the witness saw it being written. */
export class History {
  readonly entries: Entry[] = [];
  readonly facts: Fact[] = [];
  private readonly attempts = new Map<string, number>();
  private folded?: Run;

  constructor(readonly id: string) {}

  get run(): Run {
    if (!this.folded) throw new Error(`The journal of ${this.id} has no entry.`);
    return this.folded;
  }

  get isAgent(): boolean {
    return isAgentRun(this.run.start.type);
  }

  get label(): string {
    return labelOf(this.run.start.input);
  }

  get ending(): Fact | undefined {
    return this.facts.find(isEnding);
  }

  all<Type extends Fact['type']>(...types: Type[]): Fact<Type>[] {
    return this.facts.filter((fact): fact is Fact<Type> => types.some((type) => type === fact.type));
  }

  /** The first event that asks for an effect. */
  opening(effectId: string): Fact | undefined {
    return this.about(effectId).at(0);
  }

  /** The event after which nothing waits for an effect any more. */
  closing(effectId: string): Fact | undefined {
    return this.about(effectId).find(({ type }) =>
      /\.(completed|failed|cancelled|fired|expired|decided|updated)$/.test(type),
    );
  }

  /** The tick of the entry that made this the effect's current attempt. */
  attempted(effectId: string, attempt: number): number | undefined {
    return this.attempts.get(`${effectId}.${attempt}`);
  }

  about(effectId: string): Fact[] {
    return this.facts.filter(({ data }) => 'id' in data && data.id === effectId);
  }

  add(entry: Entry, tick: number): void {
    this.entries.push(entry);
    this.folded = foldEntry(MACHINES, this.folded, entry);
    for (const { id, attempt } of this.folded.pending) {
      this.attempts.set(`${id}.${attempt}`, this.attempted(id, attempt) ?? tick);
    }
    const author = this.folded.start.id;
    for (const event of entry.events)
      this.facts.push({ ...(event as KernelEvent), tick, at: entry.at, author });
  }
}
