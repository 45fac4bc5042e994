import type { DefinitionFile } from '@pawl/definitions';
import type { WhenBusy } from '@pawl/kernel';
import type { Random } from '../engine/random.ts';

/** The conversations' agent, and its sub-agent. */
export const [AGENT, SUB_AGENT] = ['support', 'expert'];
export const WINDOW_TOKENS = 1800;

/** Times are milliseconds. */
export interface PlannedMessage {
  readonly whenBusy: WhenBusy;
  /** After the message before it. `ending` is just as the model writes an answer. */
  readonly after: number | 'ending';
  /** Then, side by side: the same start again, a cancel and a fork. */
  readonly repeatAfter?: number;
  readonly cancelAfter?: number;
  readonly forkAfter?: number;
}

export interface Chat {
  readonly id: string;
  readonly door: 'http' | 'nats';
  readonly messages: readonly PlannedMessage[];
  /** How its customer answers a question. With `both`, the two ways race. */
  readonly answersBy: 'message' | 'task' | 'both';
}

export interface ChatPlan {
  readonly chats: readonly Chat[];
  /** What tells Pawl of the model's window. */
  readonly window: 'contextTokens' | 'refusal';
  /** Whether people leave a task alone while a message in line should be acted on. One that never is then blocks all. */
  readonly isPatient: boolean;
  readonly definitions: readonly DefinitionFile[];
}

export function drawChatPlan(random: Random): ChatPlan {
  const sometimes = (chance: number): number | undefined =>
    random.chance(chance) ? random.between(0, random.pick([50, 2000, 10_000])) : undefined;
  const chats = random.several(1, random.pick([1, 2]), (index): Chat => {
    const messages = random.several(4, 9, (): PlannedMessage => ({
      whenBusy: random.pick(['queue', 'join', 'join', 'interrupt', 'skip'] as const),
      after: random.pick([
        0,
        0,
        'ending',
        'ending',
        random.between(0, 1500),
        random.between(0, 8000),
      ] as const),
      repeatAfter: sometimes(0.15),
      cancelAfter: sometimes(0.06),
      forkAfter: sometimes(0.06),
    }));
    const answersBy = random.pick(['message', 'task', 'both', 'both'] as const);
    return { id: `c${index}`, door: random.pick(['http', 'nats'] as const), messages, answersBy };
  });
  const window = random.pick(['contextTokens', 'refusal'] as const);
  const definitions = [AGENT, SUB_AGENT].map((name): DefinitionFile => {
    const fields = {
      name,
      allowedToolNamespaces: ['shop'],
      approvalNamespaces: ['shop:refund'],
      approvers: ['staff'],
      onReject: 'continue',
      askUser: true,
      subAgents: name === AGENT ? [SUB_AGENT] : [],
      parallelToolCalls: random.chance(0.5),
      contextTokens: window === 'contextTokens' ? WINDOW_TOKENS : undefined,
    };
    return { file: `${name}.md`, source: `---\n${JSON.stringify(fields)}\n---\nHelp the customer.` };
  });
  return { chats, window, isPatient: random.chance(0.5), definitions };
}
