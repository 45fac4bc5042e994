import { createHash } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Blobs, MarkedBlobs } from '@pawl/ports';
import { parseResultJson } from '@pawl/schema';
import pLimit from 'p-limit';
import { decodeUtf8, jsonBytes, readable, wire } from './wire.ts';

export type Value = wire.Value.$Properties;

/** JSON spends at most six bytes on a character, so two values of this weight still fit in 1 MB. */
const HEAVY = 64 * 1024;
/** An entry repeats a file in its input and its events, and deflate finds a repeat only within 32 KiB. */
const HEAVY_FILE = 8 * 1024;
/** Six times this covers the longest number. */
const SCALAR_WEIGHT = 5;

/** More heavy values at once would queue up on the store's connection until their requests time out. */
const HEAVY_VALUES_AT_ONCE = 4;

/** zlib's output buffers come from Node's pool while they are smaller than 4 KiB. */
const CHUNK_BYTES = 4000;

/** A value with its heavy parts taken out. */
interface Lightened {
  readonly value: unknown;
  readonly weight: number;
  readonly references: readonly Reference[];
}

interface Reference {
  readonly path: string[];
  readonly blob: string;
}

type Members = Record<string, unknown>;

/** Where the heavy parts of one value go. */
interface HeavyParts {
  /** Gives the key of the part's blob. */
  store(part: Lightened): string;
  /** The weight from which a file's data is stored on its own. */
  readonly fileWeight: number;
  /** What stands for each part that was stored. An entry holds the same part in its input and in its events. */
  readonly standIns: Map<unknown, Lightened>;
}

/**
 * Turns JSON values of any size into protobuf `Value`s that fit in a message.
 * Each heavy part becomes a blob named by its owner and its content, so it is stored once however often it is sent.
 */
export class Values {
  private readonly limit = pLimit(HEAVY_VALUES_AT_ONCE);

  constructor(private readonly blobs: Blobs | MarkedBlobs) {}

  /** `owner` is the run, or other log, whose life the blobs share. */
  async encode(owner: string, value: unknown, { deflate = false } = {}): Promise<Value> {
    const weight = weigh(value);
    const isHeavy = weight >= HEAVY || (deflate && weight >= HEAVY_FILE && holdsHeavyFile(value));
    if (!isHeavy) return toValue({ value, references: [] }, deflate);
    return this.limit(() => this.encodeHeavy(owner, value, deflate));
  }

  /** See `MarkedBlobs.mark`. Only retention reads it, so it is 0 in a store that has none. */
  mark(): Promise<number> {
    return 'mark' in this.blobs ? this.blobs.mark() : Promise.resolve(0);
  }

  decode(value: Value | null | undefined): Promise<unknown> {
    return this.read(value ?? {}, JSON.parse);
  }

  /** For a call's result, which a worker in any language may have written. A long number keeps its digits. */
  decodeResult(value: Value | null | undefined): Promise<unknown> {
    return this.read(value ?? {}, parseResultJson);
  }

  private async encodeHeavy(owner: string, value: unknown, deflate: boolean): Promise<Value> {
    const contents = new Map<string, Uint8Array>();
    const store = (part: Lightened): string => {
      const content = wire.Value.encode(toValue(part, false)).finish();
      const key = blobKey(owner, content);
      contents.set(key, content);
      return key;
    };
    const light = lighten(value, { store, fileWeight: deflate ? HEAVY_FILE : HEAVY, standIns: new Map() });
    for (const [key, content] of contents) await this.blobs.put(key, content);
    return toValue(light, deflate);
  }

  /** `maxOutputLength` bounds what each compressed part may inflate to. */
  protected read(value: Value, parse: (text: string) => unknown, maxOutputLength?: number): Promise<unknown> {
    const parsePart = ({ json, deflated }: Value): unknown => {
      const bytes = json ?? new Uint8Array();
      return parse(
        decodeUtf8(deflated ? inflateRawSync(bytes, { chunkSize: CHUNK_BYTES, maxOutputLength }) : bytes),
      );
    };
    const resolve = (): Promise<unknown> => this.resolve(value, parsePart, new Map());
    return value.references?.length ? this.limit(resolve) : resolve();
  }

  private async resolve(
    stored: Value,
    parse: (part: Value) => unknown,
    fetched: Map<string, unknown>,
  ): Promise<unknown> {
    let value = readable('a value', () => parse(stored));
    for (const { path, blob } of stored.references ?? []) {
      const key = blob ?? '';
      if (!fetched.has(key)) {
        const content = await this.blobs.get(key);
        const part = readable('a blob', () => wire.Value.decode(content));
        fetched.set(key, await this.resolve(part, parse, fetched));
      }
      value = readable('a reference', () => graft(value, path ?? [], fetched.get(key)));
    }
    return value;
  }
}

export function blobKey(owner: string, content: Uint8Array): string {
  return `${owner}.${createHash('sha256').update(content).digest('base64url')}`;
}

/** Roughly how many characters a value takes as JSON. */
export function weigh(value: unknown): number {
  if (typeof value === 'string') return value.length + 1;
  if (typeof value !== 'object' || value === null) return SCALAR_WEIGHT;
  if (Array.isArray(value)) return value.reduce((sum: number, item) => sum + weigh(item), 1);
  return Object.keys(value).reduce((sum, key) => sum + key.length + weigh((value as Members)[key]), 1);
}

function holdsHeavyFile(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  const { type, data } = value as Members;
  if (type === 'file' && typeof data === 'string' && data.length >= HEAVY_FILE) return true;
  return Object.values(value).some(holdsHeavyFile);
}

function toValue({ value, references }: Omit<Lightened, 'weight'>, deflated: boolean): Value {
  const json = jsonBytes(value);
  return { json: deflated ? deflate(json) : json, deflated, references: [...references] };
}

/** Most of what a small value costs is setting up zlib's tables, so they are no larger than it needs. */
function deflate(bytes: Uint8Array): Uint8Array {
  const windowBits = Math.min(Math.max(Math.ceil(Math.log2(bytes.length)), 9), 15);
  return deflateRawSync(bytes, { level: 1, windowBits, memLevel: windowBits - 7, chunkSize: CHUNK_BYTES });
}

/** Works from the leaves up, so that one large string is the same blob wherever it appears. */
function lighten(value: unknown, heavy: HeavyParts, limit = HEAVY): Lightened {
  const known = heavy.standIns.get(value);
  if (known) return known;
  const part =
    typeof value === 'object' && value !== null
      ? lightenMembers(value, heavy)
      : { value, weight: weigh(value), references: [] };
  if (part.weight < limit) return part;
  const blob = heavy.store(part);
  const standIn = { value: null, weight: blob.length, references: [{ path: [], blob }] };
  heavy.standIns.set(value, standIn);
  return standIn;
}

/** Copies the container only if something was taken out of it. */
function lightenMembers(container: object, heavy: HeavyParts): Lightened {
  const isArray = Array.isArray(container);
  const references: Reference[] = [];
  let copy: Members | undefined;
  let weight = 1;
  for (const key of Object.keys(container)) {
    const isFileData = key === 'data' && (container as Members).type === 'file';
    const member = lighten((container as Members)[key], heavy, isFileData ? heavy.fileWeight : HEAVY);
    weight += member.weight + key.length * (member.references.length + Number(!isArray));
    if (member.references.length === 0) continue;
    copy ??= (isArray ? container.slice() : { ...container }) as Members;
    copy[key] = member.value;
    references.push(...member.references.map(({ path, blob }) => ({ path: [key, ...path], blob })));
  }
  return { value: copy ?? container, weight, references };
}

function graft(into: unknown, [key, ...rest]: readonly string[], part: unknown): unknown {
  if (key === undefined) return part;
  const container = into as Members;
  if (!Object.hasOwn(container, key)) throw new Error(`the value has no ${JSON.stringify(key)}`);
  container[key] = graft(container[key], rest, part);
  return container;
}
