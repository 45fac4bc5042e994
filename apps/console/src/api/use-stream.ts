import { createParser } from 'eventsource-parser';
import { useEffect, useEffectEvent, useState, useSyncExternalStore } from 'react';
import { storedToken, watchToken } from '../session/token.ts';
import { send, withQuery } from './request.ts';

export interface Listener<Message> {
  /** The id after which a stream that replays is to begin. */
  readonly after?: number;
  /** Gets the messages that arrived together, so that a long history is drawn once. */
  readonly onMessages: (messages: Message[]) => void;
  /** Called on each connection. Whatever a stream does not replay must be fetched again then. */
  readonly onOpen?: () => void;
}

const RECONNECT_MS = 1000;

/**
 * Follows server-sent events, and reconnects, until `url` is undefined. Gives whether the stream is broken.
 * A hidden tab lets go, because a browser has only six connections to a host for all its tabs.
 */
export function useStream<Message>(url: string | undefined, listener: Listener<Message>): boolean {
  const [broken, setBroken] = useState(false);
  const visible = useSyncExternalStore(watchVisibility, () => !document.hidden);
  // The gateway ends a stream whose token has expired, so each new token opens it anew.
  const token = useSyncExternalStore(watchToken, storedToken);
  const heard = useEffectEvent((messages: Message[]) => listener.onMessages(messages));
  const after = useEffectEvent(() => listener.after);
  const opened = useEffectEvent(() => listener.onOpen?.());

  useEffect(() => {
    if (url === undefined || !visible) return undefined;
    const leaving = new AbortController();
    const headers = { accept: 'text/event-stream' };
    let timer: number | undefined;

    const read = async (): Promise<void> => {
      const { body } = await send(withQuery(url, { after: after() }), { headers, signal: leaving.signal });
      setBroken(false);
      opened();
      const messages: Message[] = [];
      const parser = createParser({ onEvent: ({ data }) => messages.push(JSON.parse(data) as Message) });
      const write = (text: string): void => {
        parser.feed(text);
        if (messages.length > 0) heard(messages.splice(0));
      };
      await body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
    };
    const again = (isBroken: boolean) => (): void => {
      if (leaving.signal.aborted) return;
      setBroken(isBroken);
      timer = window.setTimeout(connect, RECONNECT_MS * (0.5 + Math.random()));
    };
    const connect = (): void => void read().then(again(false), again(true));

    connect();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [url, visible, token]);

  return broken && url !== undefined;
}

function watchVisibility(changed: () => void): () => void {
  document.addEventListener('visibilitychange', changed);
  return () => document.removeEventListener('visibilitychange', changed);
}
