import { useMemo, type ReactNode } from 'react';
import { PlaneView } from './plane-view.tsx';
import { planesOf } from './planes.ts';

export default function ProcessDefinition({ source }: { source: string }): ReactNode {
  return useMemo(() => planesOf(source), [source]).map((plane, index) => (
    <PlaneView key={index} plane={plane} />
  ));
}
