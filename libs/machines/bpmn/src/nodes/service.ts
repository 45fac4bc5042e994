import { requestOf } from '@pawl/model-elements';
import { childBudget } from '../budget.ts';
import { leave } from '../leave.ts';
import { checkSize } from '../limits.ts';
import { storeOutputs } from '../variables.ts';
import type { NodeKind } from './kind.ts';

/** Calls a capability. Only the outputs that the model names become variables. */
export const service: NodeKind<'service'> = {
  enter(builder, token, { definition }) {
    const request = builder.evaluate(token, (scope) =>
      requestOf(definition, scope, builder.state.setup.tools),
    );
    checkSize('The inputs', request.type === 'tool.requested' ? request.data.args : request.data.input);
    if (request.type === 'tool.requested') builder.await(token, request);
    else {
      const grant = { ...request.data.grant, ...childBudget(builder) };
      builder.await(token, { ...request, data: { ...request.data, grant } });
    }
  },
  resume(builder, token, result) {
    storeOutputs(builder, token, result, {});
    leave(builder, token);
  },
};
