import { valueOf } from '@pawl/model-elements';
import { leave } from '../leave.ts';
import { keep } from '../variables.ts';
import type { NodeKind } from './kind.ts';

export const script: NodeKind<'script'> = {
  enter(stride, token, node) {
    keep(
      stride,
      token,
      stride.evaluate(token, (around) => valueOf(node.script, around)),
    );
    leave(stride, token);
  },
};
