import type { Capability, Gate, Gateable, Grant, JsonObject, Usage } from '@pawl/kernel';

/** The `reason` of the error for a call that the case did not take up. */
export const DECLINED = 'declined';

/** A plan item as a tool. Its name is `case:<item>`, and its schema has the inputs that the case leaves open. */
export interface OfferedItem extends Capability {
  /** The capability that it calls, if it calls one. */
  readonly calls?: string;
  /** The arguments that the case sets. The agent's model is not asked for them, and cannot change them. */
  readonly bound: JsonObject;
}

/** The case's answer to a request for an offer. */
export interface Offer {
  readonly at: number;
  readonly items: readonly OfferedItem[];
  /** What the runs that the agent has started through the case have used, or are still granted. */
  readonly spent?: Usage;
}

/** What an agent in case mode asks of its case. */
export type CaseRequest =
  /** `gates` is the spec's own gate. The case checks the items that it names. */
  | { readonly ask: 'offer'; readonly discretionary: boolean; readonly gates?: readonly Gate[] }
  | (Gateable & {
      readonly ask: 'call';
      readonly name: string;
      /** With the bound ones, as the gates saw them. */
      readonly args: JsonObject;
      readonly offeredAt: number;
      readonly grant: Grant;
    });
