import { valueOf } from '@pawl/model-elements';
import { leave } from '../leave.ts';
import { storeOutputs } from '../variables.ts';
import type { NodeKind } from './kind.ts';

export const script: NodeKind<'script'> = {
  enter(builder, token, node) {
    storeOutputs(
      builder,
      token,
      builder.evaluate(token, (scope) => valueOf(node.script, scope)),
    );
    leave(builder, token);
  },
};
