// The workload's tool, as a Pawl connector.
import { echo, parameters } from './echo.mjs';

export default {
  namespace: 'bench',
  operations: { echo: { description: 'Echoes its input.', input: parameters, run: echo } },
};
