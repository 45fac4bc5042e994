import { segment, type Connection } from './connection.ts';
import type { CaseCommand, Plan } from './types.ts';

export interface Cases {
  /** A case's variables, the state of its items, and what you may do with each. */
  plan(runId: string): Promise<Plan>;
  /** Resolves with the plan after the command. One that does not apply throws, and changes nothing. */
  command(runId: string, command: CaseCommand & { readonly id?: string }): Promise<Plan>;
}

export function httpCases(connection: Connection): Cases {
  return {
    plan: async (runId) => connection.json('GET', `/v1/runs/${segment(runId)}/plan`),
    async command(runId, command) {
      // With its id chosen here, a command that is sent twice is still carried out once.
      const body = { ...command, id: command.id ?? crypto.randomUUID() };
      return connection.persist(() =>
        connection.json('POST', `/v1/runs/${segment(runId)}/commands`, { body }),
      );
    },
  };
}
