import { own } from '@pawl/kernel';
import { fingerprint } from './board/fingerprint.ts';
import { placeOf, type End } from './ending.ts';
import { MOST } from './graph/graph.ts';
import type { Frame } from './state.ts';

/** Why a frame may not enter the node at its cursor once more. Waking from a wait forgets all visits. */
export function detectRunaway(frame: Frame): End | undefined {
  const { count = 0, print } = own(frame.visits, frame.cursor) ?? {};
  if (count >= MOST.visits) {
    return {
      status: 'loop_detected',
      reason: `visits: the run has entered ${placeOf(frame)} ${MOST.visits} times.`,
    };
  }
  if (print === fingerprint(frame.prints)) {
    return {
      status: 'stalled',
      reason: `progress: the run came back to ${placeOf(frame)} with an unchanged board.`,
    };
  }
  return undefined;
}
