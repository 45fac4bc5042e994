import { requestOf } from '@pawl/model-elements';
import { childBudget } from '../budget.ts';
import { leave } from '../leave.ts';
import { checkSize } from '../limits.ts';
import { keep } from '../variables.ts';
import type { NodeKind } from './kind.ts';

/** Calls a capability. Only the outputs that the model names become variables. */
export const service: NodeKind<'service'> = {
  enter(stride, token, { definition }) {
    const request = stride.evaluate(token, (around) =>
      requestOf(definition, around, stride.state.setup.tools),
    );
    checkSize('The inputs', request.type === 'tool.requested' ? request.data.args : request.data.input);
    if (request.type === 'tool.requested') stride.await(token, request);
    else {
      const grant = { ...request.data.grant, ...childBudget(stride) };
      stride.await(token, { ...request, data: { ...request.data, grant } });
    }
  },
  resume(stride, token, result) {
    keep(stride, token, result, {});
    leave(stride, token);
  },
};
