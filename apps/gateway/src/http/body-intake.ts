import type { Readable } from 'node:stream';
import { LIMITS, PawlError } from '@pawl/kernel';
import { Unavailable, type Clock } from '@pawl/ports';
import { invalidInput } from '@pawl/protocol';
import { measureJson, TOO_MANY_VALUES } from '@pawl/schema';
import type { FastifyReply } from 'fastify';
import { WholeBody, type BodyBuffer } from './body-buffers.ts';
import { HTTP_LIMITS } from './limits.ts';
import { Semaphore, type Release } from './semaphore.ts';

/** A body up to this size waits for nothing. */
const SMALL_BODY_BYTES = 64 * 1024;

type BodyLimits = Record<
  'bodyBytesInFlight' | 'bodyValuesInFlight' | 'bodyWaitMs' | 'bodyHoldMs' | 'uploadMs' | 'stallMs',
  number
>;

/**
 * Takes in JSON bodies, and refuses one that is past a limit before it is parsed. A large one needs room, first for its
 * bytes and then for its values, and keeps it while it is worked on. Until it has room, it stays in its sender's socket.
 */
export class BodyIntake {
  private readonly bytes: Semaphore;
  private readonly values: Semaphore;

  constructor(
    private readonly clock: Clock,
    private readonly limits: BodyLimits = HTTP_LIMITS,
  ) {
    this.bytes = new Semaphore(limits.bodyBytesInFlight);
    this.values = new Semaphore(limits.bodyValuesInFlight);
  }

  /** Throws `BODY_TOO_LARGE`, `INVALID_INPUT` or `UNAVAILABLE`. */
  async read(payload: Readable, reply: FastifyReply, buffer: BodyBuffer = new WholeBody()): Promise<Buffer> {
    const { body, releaseBytes } = await this.receive(payload, reply, buffer);
    // Only the characters of ASCII give JSON its structure.
    const { values, depth } = measureJson(body.toString('latin1'));
    if (depth > LIMITS.nesting) throw invalidInput(`The body nests deeper than ${LIMITS.nesting} levels.`);
    if (values > LIMITS.valueCount) throw tooLarge(TOO_MANY_VALUES);
    if (!releaseBytes) return body;

    releaseBytes(body.length);
    const releaseValues = await this.reserve(this.values, values, reply);
    const cancel = this.clock.after(this.limits.bodyHoldMs, () => {
      releaseBytes();
      releaseValues();
    });
    reply.raw.once('close', cancel);
    return body;
  }

  /** A large body without a length is given room for the largest. */
  private async receive(
    payload: Readable,
    reply: FastifyReply,
    buffer: BodyBuffer,
  ): Promise<{ body: Buffer; releaseBytes?: Release }> {
    const mostBytes = Number(reply.request.headers['content-length'] ?? buffer.mostBytes);
    let received = 0;
    let releaseBytes: Release | undefined;
    let stopWatching: (() => void) | undefined;
    try {
      if (mostBytes > buffer.mostBytes) throw tooManyBytes(buffer.mostBytes);
      for await (const chunk of payload.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
        received += chunk.length;
        if (received > buffer.mostBytes) throw tooManyBytes(buffer.mostBytes);
        buffer.add(chunk);
        if (received <= SMALL_BODY_BYTES || releaseBytes) continue;
        releaseBytes = await this.reserve(this.bytes, Math.min(mostBytes, LIMITS.valueBytes), reply);
        stopWatching = this.dropIfSlow(reply);
      }
      const body = buffer.finish();
      if (!body) throw tooManyBytes(LIMITS.valueBytes);
      return { body, releaseBytes };
    } catch (error) {
      // The rest is discarded, or a client that is still sending would never read the refusal.
      payload.resume();
      throw error instanceof PawlError
        ? error
        : invalidInput('The connection broke before the whole body had arrived.');
    } finally {
      stopWatching?.();
    }
  }

  /** A sender that has room must use it. Gives the function that ends the watch. */
  private dropIfSlow({ request }: FastifyReply): () => void {
    const { socket } = request;
    const drop = (): void => void socket.destroy();
    const cancel = this.clock.after(this.limits.uploadMs, drop);
    socket.setTimeout(this.limits.stallMs, drop);
    return () => {
      cancel();
      socket.setTimeout(0, drop);
    };
  }

  /** The room is given back when the response closes, at the latest. */
  private async reserve(room: Semaphore, amount: number, { raw: response }: FastifyReply): Promise<Release> {
    const waiting = new AbortController();
    const giveUp = (): void =>
      waiting.abort(new Unavailable('The gateway is busy with other large requests. Try again shortly.'));
    const cancel = this.clock.after(this.limits.bodyWaitMs, giveUp);
    if (response.destroyed) giveUp();
    response.once('close', giveUp);
    try {
      const release = await room.acquire(amount, waiting.signal);
      if (response.destroyed) release();
      else response.once('close', () => release());
      return release;
    } finally {
      cancel();
      response.off('close', giveUp);
    }
  }
}

function tooManyBytes(limit: number): PawlError {
  return tooLarge(`is larger than ${limit} bytes`);
}

function tooLarge(how: string): PawlError {
  return new PawlError('BODY_TOO_LARGE', `The body ${how}.`);
}
