import { expect, test } from 'vitest';
import { drive, types } from '../../../../kernel/src/run.fixture.ts';
import { assign, row } from '../graphs.fixture.ts';
import { workflow } from '../machine.ts';

const graph = { checkpoint: { server: 'state', key: 'k', on_error: 'halt' }, ...row(assign('a', 1)) };
const tools = { 'state:state.put': {}, 'state:state.get': {} };

test.each([
  ['write', undefined],
  ['resume', { server: 'state', key: 'k' }],
])("a checkpoint's %s is no way round an inherited gate", (_, resume) => {
  const under = (gated) => {
    const gates = [{ tools: [gated], groups: ['approvers'], timeoutSeconds: 0 }];
    const parent = { runId: 'p', effectId: 'e', gates };
    const setup = { graph, hash: 'h', models: {}, owners: {}, tools, resume };
    return drive(workflow, { setup, start: { type: 'workflow:run', input: {}, parent } });
  };
  expect(types(under('pay').started)).toContain('tool.requested');
  expect(types(under('state').started)).not.toContain('tool.requested');
  expect(under('state').view.error.message).toContain('needs an approval');
});
