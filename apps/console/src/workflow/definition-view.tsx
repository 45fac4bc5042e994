import type { JsonObject } from '@pawl/kernel';
import { useMemo, type ReactNode } from 'react';
import { Graphs } from './graphs.tsx';

export default function WorkflowDefinition({ source }: { source: string }): ReactNode {
  // Trimming also drops a byte order mark.
  return <Graphs graph={useMemo(() => JSON.parse(source.trim()) as JsonObject, [source])} />;
}
