import type { ReactNode } from 'react';
import { PlaneView } from './plane-view.tsx';
import { usePlanes } from './use-planes.ts';

export default function ProcessDefinition({ source }: { source: string }): ReactNode {
  return usePlanes(source)?.map((plane, index) => <PlaneView key={index} plane={plane} />);
}
