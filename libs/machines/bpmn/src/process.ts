import type { TaskDefinition, Term } from '@pawl/model-elements';

/** A process as it runs. Journals hold it, so it is a stored format. */
export interface Process {
  readonly id: string;
  /** By id, however deep they lie. The process itself is the scope under its own id. */
  readonly nodes: Readonly<Record<string, Node>>;
}

export type Node = Place & Behaviour;
export type NodeOf<Kind extends Behaviour['kind']> = Node & { readonly kind: Kind };

export interface Place {
  readonly id: string;
  readonly name?: string;
  readonly incoming: readonly { readonly id: string; readonly from: string }[];
  readonly outgoing: readonly Flow[];
  /** The events on its boundary. */
  readonly boundaries?: readonly string[];
  readonly loop?: Loop;
  /** What of its result becomes variables. */
  readonly outputs?: TaskDefinition['outputs'];
}

export interface Flow {
  readonly id: string;
  readonly to: string;
  readonly condition?: Term;
  readonly isDefault?: true;
}

export type Behaviour =
  | { readonly kind: 'pass' | 'exclusive' | 'parallel' | 'inclusive' | 'race' | 'terminate' }
  | { readonly kind: 'service'; readonly definition: TaskDefinition }
  | { readonly kind: 'script'; readonly script: Term }
  | {
      readonly kind: 'user';
      readonly groups: readonly Term[];
      readonly documentation?: string;
      readonly inputs?: Inputs;
    }
  | {
      readonly kind: 'call';
      readonly called: Term;
      /** The process is in the caller's own file. */
      readonly local?: true;
      readonly inputs?: Inputs;
    }
  | {
      readonly kind: 'scope';
      readonly starts: readonly string[];
      /** The start events of its event sub-processes. */
      readonly handlers: readonly string[];
      readonly isHandler?: true;
    }
  | { readonly kind: 'throw'; readonly thrown: Coded | Broadcast }
  | {
      readonly kind: 'catch';
      readonly trigger: Trigger;
      /** The activity on whose boundary it is. */
      readonly attachedTo?: string;
      /** The event sub-process that it starts. */
      readonly opens?: string;
      readonly interrupts?: boolean;
    };

export type Inputs = readonly { readonly name: string; readonly value: Term }[];

export type Trigger =
  | { readonly type: 'timer'; readonly when: Term }
  | { readonly type: 'message'; readonly name: string; readonly key?: Term }
  | Broadcast
  | Coded;

export interface Broadcast {
  readonly type: 'signal';
  readonly name: string;
}

/** A catch without a code takes any. */
export interface Coded {
  readonly type: 'error' | 'escalation';
  readonly code?: string;
}

/** Makes an activity multi-instance. */
export interface Loop {
  readonly sequential: boolean;
  /** A list, or a number of instances. */
  readonly over: Term;
  /** The variable that holds an instance's item. */
  readonly item?: string;
  /** `result` is evaluated as each instance ends, and the variable `into` gets the list. */
  readonly collect?: { readonly result: Term; readonly into: string };
  readonly until?: Term;
}
