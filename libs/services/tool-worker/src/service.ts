import type { Toolbox, ToolServer } from '@pawl/connectors';
import { Throttle, Worker, type CoreOf, type Service } from '@pawl/runtime';
import { ToolExecutor } from './tool-executor.ts';

type ToolCore = CoreOf<typeof ToolExecutor> & CoreOf<typeof Worker> & CoreOf<typeof Throttle>;

export interface ToolWorkerOptions {
  readonly servers?: readonly ToolServer[];
  /** Whether calls wait for quotas, and for the pauses that tools ask for. By default they do. */
  readonly throttled?: boolean;
}

/** Registers the tools of a toolbox and of some servers, and makes the calls to them. */
export function toolWorkerService(
  core: ToolCore,
  toolbox: Toolbox,
  { servers, throttled = true }: ToolWorkerOptions = {},
): Service {
  const tools = new ToolExecutor(core, toolbox, servers);
  const worker = new Worker(core, tools, throttled ? { throttle: new Throttle(core, tools) } : {});
  return {
    preparations: [() => tools.announce()],
    handlers: { call: worker },
    loops: [(signal) => worker.watchAborts(signal), (signal) => tools.attendServers(signal)],
    close: () => tools.closeServers(),
  };
}
