import type { Type } from '@nestjs/common';
import type { Toolbox, ToolServer } from '@pawl/connectors';
import { toolWorkerService } from '@pawl/tool-worker-service';
import { serviceModule } from '@pawl/transport';

export const ToolWorkerModule = {
  serving: (toolbox: Toolbox, servers?: readonly ToolServer[]): Type =>
    serviceModule('tool', (core) => toolWorkerService(core, toolbox, { servers })),
};
