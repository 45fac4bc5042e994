import { ASK } from '@pawl/calls';
import { effectKey, starterQuestionOf, type Ending, type TaskEffect } from '@pawl/kernel';
import type { Draft } from '@pawl/runtime';
import type { Chunk, ResponseOutcome } from './chunks.ts';
import { TextParts } from './text-parts.ts';
import { ToolParts, type RunEvent } from './tool-parts.ts';

/** Turns a run's events and its model's drafts into the chunks of an assistant message. A turn is a step. */
export class MessageWriter {
  private readonly tools: ToolParts;
  private text = new TextParts();
  /** The ids of the tasks whose questions this message shows. */
  private readonly questions = new Set<string>();
  private isInStep = false;
  /** The model call that is under way. */
  private effectId?: string;

  constructor(private readonly runId: string) {
    this.tools = new ToolParts(runId);
  }

  /** Begins another message of the same run. It shows the calls that the last one left unfinished. */
  restart(): Chunk[] {
    this.text = new TextParts();
    this.questions.clear();
    this.isInStep = false;
    return this.inStep(this.tools.showUnfinished());
  }

  apply(event: RunEvent): Chunk[] {
    const { type, data } = event;
    const calls = this.tools.apply(event);
    switch (type) {
      case 'model.requested':
        this.effectId = data.id;
        return [...calls, ...this.endStep()];
      case 'agent.turn':
        this.effectId = undefined;
        return this.inStep([...this.text.complete(data.response.text), ...calls]);
      case 'task.opened':
        return [...calls, ...this.ask(this.runId, data)];
      case 'task.decided': {
        const toolCallId = effectKey(this.runId, data.id);
        return this.questions.has(toolCallId)
          ? [{ type: 'tool-output-available', toolCallId, output: null }]
          : calls;
      }
      default:
        return calls;
    }
  }

  draft({ effectId, text }: Draft): Chunk[] {
    return effectId === this.effectId ? this.inStep(this.text.draft(text)) : [];
  }

  /** Shows a question of the run or of a descendant: as text, for any page, and as a call, which has the options. */
  ask(askerId: string, { id, question }: Pick<TaskEffect, 'id' | 'question'>): Chunk[] {
    const toolCallId = effectKey(askerId, id);
    const asked = starterQuestionOf(question);
    if (!asked || this.questions.has(toolCallId)) return [];
    this.questions.add(toolCallId);
    const { text, options } = asked;
    const input = { question: text, options: options.length > 0 ? [...options] : undefined };
    return this.inStep([
      ...this.text.question(text),
      { type: 'tool-input-available', toolCallId, toolName: ASK.name, input, providerExecuted: true },
    ]);
  }

  /** Ends the message of a run that goes on. */
  pause(outcome: 'asked' | 'continued'): Chunk[] {
    return [...this.close(outcome), { type: 'finish', finishReason: outcome === 'asked' ? 'stop' : 'other' }];
  }

  /** A failure's message is left out, since it may quote an approver or a provider. */
  end({ type, data }: Ending): Chunk[] {
    switch (type) {
      case 'run.completed':
        return [...this.close('completed'), { type: 'finish', finishReason: 'stop' }];
      case 'run.cancelled':
        return [...this.close('cancelled'), { type: 'abort' }, { type: 'finish', finishReason: 'other' }];
      case 'run.failed':
        return [
          ...this.close('failed'),
          { type: 'error', errorText: `The agent could not answer (${data.error.code}).` },
          { type: 'finish', finishReason: 'error' },
        ];
    }
  }

  private close(outcome: ResponseOutcome): Chunk[] {
    return [...this.endStep(), { type: 'message-metadata', messageMetadata: { outcome } }];
  }

  /** A step begins with its first content, so a model call that gives none leaves no trace. */
  private inStep(chunks: Chunk[]): Chunk[] {
    if (this.isInStep || chunks.length === 0) return chunks;
    this.isInStep = true;
    return [{ type: 'start-step' }, ...chunks];
  }

  private endStep(): Chunk[] {
    if (!this.isInStep) return [];
    this.isInStep = false;
    return [...this.text.discard(), { type: 'finish-step' }];
  }
}
