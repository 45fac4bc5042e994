import { own, sameJson } from '@pawl/kernel';
import { fingerprint } from './board/fingerprint.ts';
import { reduce } from './board/reduce.ts';
import type { FrameEvent } from './events.ts';
import { boardBehind, boardOf, type Flow, type Frame } from './state.ts';

export function newFrame(fields: Pick<Frame, 'id' | 'path' | 'cursor'> & Partial<Frame>): Frame {
  return { seeds: {}, written: {}, prints: {}, visits: {}, retries: 0, listeners: [], ...fields };
}

export function evolveFrame(flow: Flow, frame: Frame, { type, data }: FrameEvent): Frame {
  const { cursor, visits, listeners } = frame;
  switch (type) {
    case 'workflow.entered': {
      const visit = { count: (own(visits, cursor)?.count ?? 0) + 1, print: fingerprint(frame.prints) };
      return {
        ...frame,
        visits: { ...visits, [cursor]: visit },
        retries: 0,
        key: undefined,
        usage: undefined,
      };
    }
    case 'workflow.waiting':
      return { ...frame, doing: data.doing };
    case 'workflow.answered':
    case 'workflow.failed':
      return frame;
    case 'workflow.retried':
      return { ...frame, retries: frame.retries + 1, key: data.key };
    case 'workflow.wrote': {
      const { key, mode } = data;
      const value = reduce(mode, own(boardOf(flow, frame), key), data.value);
      const { [key]: _, ...others } = frame.prints;
      const unchanged = sameJson(value, own(boardBehind(flow, frame), key));
      const prints = unchanged ? others : { ...others, [key]: fingerprint(value) };
      return { ...frame, written: { ...frame.written, [key]: value }, prints };
    }
    case 'workflow.left':
      return { ...frame, cursor: data.to, doing: undefined, moves: (frame.moves ?? 0) + 1 };
    case 'workflow.listened':
      return {
        ...frame,
        listeners: [...listeners, { node: cursor, uri: data.uri, through: data.through, mail: [] }],
      };
    case 'workflow.took':
      return {
        ...frame,
        listeners: listeners.map((each) =>
          each.node === cursor ? { ...each, mail: each.mail.slice(1) } : each,
        ),
      };
    case 'workflow.unlistened':
      return { ...frame, listeners: listeners.filter(({ node }) => node !== data.node) };
  }
}
