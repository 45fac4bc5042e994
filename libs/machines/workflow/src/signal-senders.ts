import { own, type Failure, type SignalInput } from '@pawl/kernel';
import { graphOf, serverOf, type Flow, type Frame, type Listener } from './state.ts';

/**
 * Whether a node takes what this sender sends. A question with `approvers` takes it only from a member of its task's
 * groups, and so never from a server. A sender without `groups` is in all.
 */
export function acceptsSender(
  flow: Flow,
  frame: Frame,
  listener: Listener,
  groups?: readonly string[],
): boolean {
  const approvers = approversOf(flow, frame, listener);
  if (!approvers) return true;
  return (
    serverOf(flow, listener) === undefined && (groups?.some((group) => approvers.includes(group)) ?? true)
  );
}

/** Why no node of the run would take this signal from its sender. */
export function senderRefusal(flow: Flow, { uri, groups }: SignalInput): Failure | undefined {
  const listening = flow.frames.flatMap((frame) =>
    frame.listeners.filter((listener) => listener.uri === uri).map((listener) => ({ frame, listener })),
  );
  const [first] = listening;
  if (!first || listening.some(({ frame, listener }) => acceptsSender(flow, frame, listener, groups)))
    return undefined;
  const approvers = approversOf(flow, first.frame, first.listener) ?? [];
  return {
    code: 'FORBIDDEN',
    message: `The run takes an answer at ${uri} only from people in ${approvers.join(', ')}.`,
  };
}

/** Those of the node's task, which may have been reassigned. Nothing, if the node names none. */
function approversOf(flow: Flow, frame: Frame, listener: Listener): readonly string[] | undefined {
  const { approvers = [] } = own(graphOf(flow, frame)?.nodes ?? {}, listener.node) ?? {};
  if (approvers.length === 0) return undefined;
  return flow.open[frame.doing?.effects[0] ?? '']?.groups ?? approvers;
}
