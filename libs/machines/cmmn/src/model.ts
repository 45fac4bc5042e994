import type { TaskDefinition, Term, ToolSchemas } from '@pawl/model-elements';

/** The standard events of a plan item that can happen here. */
export const TRANSITIONS = [
  'create',
  'enable',
  'disable',
  'reenable',
  'start',
  'manualStart',
  'complete',
  'occur',
  'fault',
  'reactivate',
  'terminate',
  'exit',
  'parentTerminate',
] as const;
export type Transition = (typeof TRANSITIONS)[number];

export const ITEM_KINDS = [
  'stage',
  'task',
  'humanTask',
  'processTask',
  'caseTask',
  'milestone',
  'userEventListener',
  'timerEventListener',
] as const satisfies Item['kind'][];

/** A case, compiled. Journals hold it, so its fields keep their names and their meaning. */
export interface CaseModel {
  readonly id: string;
  /** The item that is the case plan model. */
  readonly root: string;
  /** Every plan item and discretionary item, by its id. */
  readonly items: Readonly<Record<string, Item>>;
}

/** Everything that a run of a case fixes when it starts. */
export interface CaseSetup {
  readonly model: CaseModel;
  readonly tools: ToolSchemas;
  /** Absent in a run that began on 0.1.0, which ends and replays under the rules that it began with. */
  readonly safeguards?: Safeguards;
}

/** What keeps a starter from standing in for a person. It is worked out from the model. */
export interface Safeguards {
  /** The variables that only a human task may decide. */
  readonly reserved: readonly string[];
}

/** A plan item together with its definition. */
export type Item = Use & Definition;
export type ItemOf<Kind extends Item['kind']> = Extract<Item, { readonly kind: Kind }>;

export interface Use {
  readonly id: string;
  readonly name?: string;
  readonly documentation?: string;
  /** Any one of them will do. A timer's is its start trigger. */
  readonly entry: readonly Criterion[];
  readonly exit: readonly Criterion[];
  readonly required?: Term;
  readonly repetition?: Term;
  readonly manualActivation?: Term;
  /** Set on a discretionary item, which may be planned while all of these hold. */
  readonly applicability?: readonly Term[];
  /** If there are any, only a member of one of these groups may act on it. */
  readonly roles: readonly string[];
}

export type Mappings = Omit<TaskDefinition, 'type'>;

interface Work extends Mappings {
  readonly blocking: boolean;
}

export type Definition =
  | {
      readonly kind: 'stage';
      /** Several items may be uses of one stage. */
      readonly definition: string;
      readonly autoComplete: boolean;
      readonly children: readonly string[];
      readonly discretionary: readonly string[];
    }
  /** Without a `type`, it calls nothing, and a person completes it. */
  | (Work & { readonly kind: 'task'; readonly type?: string })
  | (Work & {
      readonly kind: 'humanTask';
      readonly groups: readonly Term[];
      readonly discretionary: readonly string[];
    })
  | (Work & { readonly kind: 'processTask' | 'caseTask'; readonly ref: Term })
  /** It sets its outputs when it is reached. */
  | (Pick<Mappings, 'outputs'> & { readonly kind: 'milestone' })
  | { readonly kind: 'userEventListener' }
  | { readonly kind: 'timerEventListener'; readonly timer: Term };

/** An entry or exit criterion, with its sentry. */
export interface Criterion {
  readonly id: string;
  readonly on: readonly OnPart[];
  readonly if?: Term;
}

export interface OnPart {
  readonly source: string;
  readonly transition: Transition;
  /** Only an exit by this criterion counts. */
  readonly criterion?: string;
}

/** Milestones and event listeners do no work: they wait, and occur. */
export function occurs({ kind }: Pick<Item, 'kind'>): boolean {
  return kind === 'milestone' || kind === 'userEventListener' || kind === 'timerEventListener';
}

/** An item's name among an agent's tools and gates. */
export function toolNameOf(id: string): string {
  return `case:${id}`;
}
