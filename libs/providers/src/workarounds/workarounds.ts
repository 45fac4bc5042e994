import { isDeepStrictEqual } from 'node:util';
import type { JsonObject, Message, ModelRequest, ModelResponse, ModelTarget } from '@pawl/kernel';
import type { CallFailure } from '../failure.ts';
import type { Prompt } from '../prompt.ts';
import type { Request } from '../streams/stream.ts';
import { WORKAROUNDS, type Workaround, type WorkaroundName } from './catalog.ts';

/** A turn, with what it took to get it. */
export interface RecordedResponse extends ModelResponse {
  /** Those that this turn was the first to need. Later requests to that model at that server keep them. */
  readonly workarounds?: Pick<ModelTarget, 'model' | 'baseURL'> & {
    readonly names: readonly WorkaroundName[];
  };
  /** The model gave an empty turn, and then this one after a nudge. Later requests have the nudge in the same place. */
  readonly nudged?: true;
}

/** Reasoning is signed over it, so its wording is a stored format. */
const NUDGE: Message = {
  role: 'user',
  text: 'Your last turn was empty. Go on from the tool results above: give your answer, or make the next call.',
};

const CATALOG = Object.entries(WORKAROUNDS) as [WorkaroundName, Workaround][];

/**
 * How the requests for one turn differ from the usual. It starts from what the transcript's turns record, so that
 * any worker renders the same prefix, and learns from each failure. Nothing is tried twice, which bounds the requests.
 */
export class Workarounds {
  private readonly inherited: WorkaroundName[];
  private readonly adopted: WorkaroundName[] = [];
  private nudges = false;
  /** Of the latest request. */
  private sent: { prompt?: Prompt; body?: JsonObject; replaysTurns?: boolean } = {};

  constructor(private readonly request: ModelRequest) {
    this.inherited = request.messages.flatMap((message) => this.recordedBy(message));
  }

  get allowsStreaming(): boolean {
    return !this.isInForce('no_stream');
  }

  editMessages(messages: readonly Message[]): Message[] {
    const rebuildBefore = outdatesTurns(this.adopted)
      ? messages.length
      : messages.findLastIndex((message) => outdatesTurns(this.recordedBy(message)));
    const edited = messages.flatMap((message, position): Message[] => {
      if (message.role !== 'assistant') return [message];
      const response: RecordedResponse = message.response;
      const turn = position < rebuildBefore ? { ...message, response: { ...response, raw: null } } : message;
      return response.nudged ? [NUDGE, turn] : [turn];
    });
    this.sent = {
      replaysTurns: edited.some((turn) => turn.role === 'assistant' && turn.response.raw !== null),
    };
    return this.nudges ? [...edited, NUDGE] : edited;
  }

  editPrompt(prompt: Prompt): Prompt {
    this.sent.prompt = this.inForce().reduce(
      (edited, { editPrompt }) => editPrompt?.(edited) ?? edited,
      prompt,
    );
    return this.sent.prompt;
  }

  editRequest(request: Request): Request {
    this.sent.body = this.inForce().reduce(
      (edited, { editBody }) => editBody?.(edited) ?? edited,
      request.body,
    );
    return { ...request, body: this.sent.body };
  }

  /** Takes up what the latest request's failure calls for. Gives whether there is now another request to try. */
  learnFrom({ reason, message }: CallFailure, { streamed }: { readonly streamed: boolean }): boolean {
    // A model that takes its turn for finished after a tool's result does so every time that it is asked alike.
    if (reason === 'empty' && !this.nudges && this.request.messages.at(-1)?.role === 'tool') {
      this.nudges = true;
      return true;
    }
    if (reason !== 'bad_request') return false;
    const found = CATALOG.find(
      ([name, { refusal }]) =>
        refusal.every((words) => words.test(message)) && this.wouldChange(name, streamed),
    );
    if (found) this.adopted.push(found[0]);
    return found !== undefined;
  }

  record(response: ModelResponse): RecordedResponse {
    const { adopted: names, nudges } = this;
    const { model, baseURL } = this.request.target;
    return {
      ...response,
      ...(names.length > 0 && { workarounds: { model, baseURL, names } }),
      ...(nudges && { nudged: true }),
    };
  }

  private wouldChange(name: WorkaroundName, streamed: boolean): boolean {
    const { prompt, body, replaysTurns = false } = this.sent;
    // This one concerns only the turns before it, so a later turn may need it again.
    if (name === 'rebuilt_turns') return replaysTurns;
    if (this.isInForce(name)) return false;
    if (name === 'no_stream') return streamed;
    const { editPrompt, editBody }: Workaround = WORKAROUNDS[name];
    if (editPrompt && prompt) return !isDeepStrictEqual(editPrompt(prompt), prompt);
    return editBody !== undefined && body !== undefined && !isDeepStrictEqual(editBody(body), body);
  }

  private isInForce(name: WorkaroundName): boolean {
    return this.inherited.includes(name) || this.adopted.includes(name);
  }

  private inForce(): Workaround[] {
    return CATALOG.filter(([name]) => this.isInForce(name)).map(([, workaround]) => workaround);
  }

  private recordedBy(message: Message): readonly WorkaroundName[] {
    const record =
      message.role === 'assistant' ? (message.response as RecordedResponse).workarounds : undefined;
    const { model, baseURL } = this.request.target;
    return record?.model === model && record.baseURL === baseURL ? record.names : [];
  }
}

function outdatesTurns(names: readonly WorkaroundName[]): boolean {
  return (
    names.length > 0 && CATALOG.some(([name, workaround]) => workaround.outdatesTurns && names.includes(name))
  );
}
