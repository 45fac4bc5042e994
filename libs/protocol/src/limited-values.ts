import { jsonSize, LIMITS, type Json } from '@pawl/kernel';
import { measureJson, parseResultJson, TOO_MANY_VALUES } from '@pawl/schema';
import { Values, type Value } from './values.ts';

/** A result is past a limit on values. The message is the rest of a sentence about it. */
export class PastLimit extends Error {
  override readonly name = 'PastLimit';
}

const TOO_LARGE = `is larger than ${LIMITS.valueBytes} bytes`;

/** Reads the results of workers that Pawl does not control. */
export class LimitedValues extends Values {
  /** Throws `PastLimit`. Each part is measured before it is parsed, since parsing is what takes the memory. */
  override async decodeResult(value: Value | null | undefined): Promise<unknown> {
    // The `null` that stands for a result in a blob is no part of it.
    const total = { bytes: -'null'.length, values: -1 };
    const parse = (text: string): Json => {
      const { values, depth } = measureJson(text);
      total.bytes += Buffer.byteLength(text);
      total.values += values;
      assertWithinLimits({ ...total, depth });
      return parseResultJson(text);
    };
    const result = await this.read(value ?? {}, parse, LIMITS.valueBytes).catch((error: unknown) => {
      const { cause } = error as { cause?: { code?: string } };
      if (cause?.code === 'ERR_BUFFER_TOO_LARGE') throw new PastLimit(TOO_LARGE);
      throw cause instanceof PastLimit ? cause : error;
    });

    // Parts nest inside one another, and one part may stand in many places.
    if (jsonSize(result as Json, LIMITS.valueBytes) > LIMITS.valueBytes) throw new PastLimit(TOO_LARGE);
    assertWithinLimits(measureJson(JSON.stringify(result)));
    return result;
  }
}

function assertWithinLimits({
  bytes = 0,
  values,
  depth,
}: {
  bytes?: number;
  values: number;
  depth: number;
}): void {
  if (bytes > LIMITS.valueBytes) throw new PastLimit(TOO_LARGE);
  if (values > LIMITS.valueCount) throw new PastLimit(TOO_MANY_VALUES);
  if (depth > LIMITS.nesting) throw new PastLimit(`nests deeper than ${LIMITS.nesting} levels`);
}
