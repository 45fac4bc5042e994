import { own } from '@pawl/kernel';
import { z } from 'zod';
import { endFrame, HALT_STATUSES, placeOf } from '../ending.ts';
import { name } from '../graph/fields.ts';
import { nodeKind } from './kind.ts';

/** Ends its own graph, which is the run only in the main frame. */
export const halt = nodeKind({
  schema: z.strictObject({
    kind: z.literal('halt'),
    status: z.enum(HALT_STATUSES),
    result_from: name.optional(),
  }),
  labels: [],

  enter({ builder, frame, board, node: { status, result_from } }) {
    const result = result_from === undefined ? null : own(board, result_from);
    const reason = `The graph halted as ${status} at ${placeOf(frame)}.`;
    endFrame(
      builder,
      frame,
      status === 'completed' ? { status, result } : { status: 'halted', halt: status, reason, result },
    );
  },
});
