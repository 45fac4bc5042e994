import type {
  JSONRPCMessage,
  RequestId,
  Transport,
  TransportSendOptions,
} from '@modelcontextprotocol/client';
import { reasonOf } from './refusal.ts';
import { forSdk } from './sdk-results.ts';

interface OpenRequest {
  readonly method: string;
  readonly end: () => void;
}

/**
 * Pairs each answer with its request. So a request fails as soon as the stream that owes its answer has ended
 * for good, which the SDK would notice only by its timeout.
 */
export class TrackingTransport implements Transport {
  onclose?: Transport['onclose'];
  onerror?: Transport['onerror'];
  onmessage?: Transport['onmessage'];

  /** By the text of the id, since some servers give a number back as a string. */
  private readonly open = new Map<string, OpenRequest>();

  constructor(readonly inner: Transport) {
    inner.onclose = () => this.onclose?.();
    inner.onerror = (error) => this.onerror?.(error);
    inner.onmessage = (message) => {
      const request = 'method' in message ? undefined : this.take(message.id);
      const isResult = request && 'result' in message;
      this.onmessage?.(isResult ? { ...message, result: forSdk(request.method, message.result) } : message);
    };
  }

  get sessionId(): string | undefined {
    return this.inner.sessionId;
  }

  get hasPerRequestStream(): boolean | undefined {
    return this.inner.hasPerRequestStream;
  }

  setProtocolVersion(version: string): void {
    this.inner.setProtocolVersion?.(version);
  }

  start(): Promise<void> {
    return this.inner.start();
  }

  close(): Promise<void> {
    return this.inner.close();
  }

  /** For a request, it settles only with the answer. The SDK fails a request whose `send` rejects. */
  send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (!('method' in message) || options?.onRequestStreamEnd) return this.inner.send(message, options);
    if (!('id' in message)) {
      if (message.method === 'notifications/cancelled') this.take(message.params?.requestId as RequestId);
      return this.inner.send(message, options);
    }
    const { id, method, params } = message;
    return new Promise((end, reject) => {
      this.open.set(String(id), { method, end });
      options?.requestSignal?.addEventListener('abort', () => this.take(id));
      const fail = (error: Error): void => {
        if (!this.open.delete(String(id))) return;
        // The server has worked on an earlier round of this call, so no error proves that the call did not run.
        reject(params?.requestState === undefined ? error : new Error(reasonOf(error)));
      };
      const onRequestStreamEnd = (): void => fail(new Error('Its stream ended before the answer.'));
      this.inner.send(message, { ...options, onRequestStreamEnd }).catch(fail);
    });
  }

  private take(id: RequestId | undefined): OpenRequest | undefined {
    const request = this.open.get(String(id));
    this.open.delete(String(id));
    request?.end();
    return request;
  }
}
