import { isJsonObject, type Json, type JsonObject } from '@pawl/kernel';
import { listOf, objectOf, shorten, textOf } from './members.ts';
import type { Shape, Shapes } from './shapes.ts';

/** One argument of a tool. */
export interface Argument {
  readonly key: string;
  readonly schema: Json | undefined;
  readonly required: boolean;
  readonly description?: string;
  /** Binary strings in it are file parts. */
  readonly takesFiles?: boolean;
  /** It is sent as text, so a 64-bit integer may be given as its digits. */
  readonly takesDigits?: boolean;
}

/** A place in the tool's schema, which is filled in when its turn comes. */
interface Slot extends Pick<Argument, 'description' | 'takesFiles' | 'takesDigits'> {
  readonly shape: Shape;
  readonly output: JsonObject;
  readonly depth: number;
}

/** About how long a tool's schema gets, in characters: its structure, and that with descriptions. */
const STRUCTURE_CHARS = 12_000;
const TOTAL_CHARS = 16_000;
const DEEPEST = 16;
const DESCRIPTION_CHARS = 300;
/** What a member takes beside its name, if only its type is shown. */
const MEMBER_CHARS = 24;
const CUT_SHORT = 'Members not listed.';

const FILE_PART: JsonObject = {
  type: 'object',
  properties: {
    type: { type: 'string', enum: ['file'] },
    mediaType: { type: 'string' },
    data: { type: 'string', description: 'The bytes, in base64.' },
    name: { type: 'string' },
  },
  required: ['type', 'mediaType', 'data'],
};

/**
 * The JSON Schema of a tool's arguments. It is written level by level until its size is spent, so its cost is
 * bounded and the outer levels are whole. What is cut short accepts more, never less.
 */
export function inputSchema(args: readonly Argument[], shapes: Shapes): JsonObject {
  return new SchemaWriter(shapes).write(args);
}

class SchemaWriter {
  private readonly slots: Slot[] = [];
  /** For each shape with members, the slot that has them and then the slots that repeat it. */
  private readonly uses = new Map<Shape, [Slot, ...Slot[]]>();
  private readonly cutShort = new Set<Slot>();
  private chars = 0;

  constructor(private readonly shapes: Shapes) {}

  write(args: readonly Argument[]): JsonObject {
    const properties = Object.fromEntries(args.map((each) => [each.key, this.open(each.schema, 0, each)]));
    this.chars += args.reduce((sum, { key }) => sum + key.length + MEMBER_CHARS, 0);
    // The list grows while it is walked.
    for (const slot of this.slots) this.fill(slot);
    const $defs = this.shareRepeats();
    for (const slot of this.cutShort) this.describe(slot, CUT_SHORT);
    for (const slot of this.slots) this.describe(slot, shorten(slot.description ?? '', DESCRIPTION_CHARS));
    const required = args.filter((each) => each.required).map(({ key }) => key);
    return {
      type: 'object',
      properties,
      ...(required.length > 0 && { required }),
      additionalProperties: false,
      ...(Object.keys($defs).length > 0 && { $defs }),
    };
  }

  private open(schema: Json | undefined, depth: number, given: Partial<Argument>): JsonObject {
    const shape = this.shapes.of(schema);
    const description = given.description ?? textOf(objectOf(schema).description) ?? shape.description;
    const { takesFiles, takesDigits } = given;
    const output = {};
    this.slots.push({ shape, output, depth, description, takesFiles, takesDigits });
    return output;
  }

  private fill(slot: Slot): void {
    const { shape, output, depth } = slot;
    if (slot.takesFiles && shape.isBinary) {
      this.chars += JSON.stringify(FILE_PART).length;
      Object.assign(output, FILE_PART);
      return;
    }
    const earlier = this.uses.get(shape);
    if (earlier) return void earlier.push(slot);

    const keywords = keywordsOf(slot);
    const { type } = keywords;
    const fits = this.spend(Math.max(0, JSON.stringify(keywords).length - MEMBER_CHARS));
    Object.assign(output, fits ? keywords : type && { type });
    const { properties, required, branches, items, additionalProperties, isTooWide } = shape;
    if (!(properties ?? required ?? branches ?? items ?? additionalProperties ?? isTooWide)) return;

    if (isTooWide || depth >= DEEPEST || !this.spend(membersChars(shape))) this.cutShort.add(slot);
    else {
      this.uses.set(shape, [slot]);
      this.openMembers(slot);
    }
  }

  private openMembers({ shape, output, depth, takesFiles, takesDigits }: Slot): void {
    const open = (schema: Json | undefined): JsonObject =>
      this.open(schema, depth + 1, { takesFiles, takesDigits });
    const isWritable = (name: string): boolean => !this.shapes.of(shape.properties?.get(name)).readOnly;
    if (shape.properties) {
      const writable = [...shape.properties].filter(([name]) => isWritable(name));
      output.properties = Object.fromEntries(writable.map(([name, schema]) => [name, open(schema)]));
    }
    const required = [...new Set(shape.required)].filter(isWritable);
    if (required.length > 0) output.required = required;
    const { additionalProperties: others, items, branches, nullable } = shape;
    if (isJsonObject(others)) output.additionalProperties = open(others);
    else if (others === false && !branches) output.additionalProperties = false;
    if (isJsonObject(items)) output.items = open(items);
    if (branches) output.anyOf = [...branches.map(open), ...(nullable ? [{ type: 'null' }] : [])];
  }

  private spend(chars: number): boolean {
    const fits = this.chars + chars <= STRUCTURE_CHARS;
    if (fits) this.chars += chars;
    return fits;
  }

  /** Moves what is used twice, or inside itself, to `$defs`. */
  private shareRepeats(): JsonObject {
    const repeated = [...this.uses.values()].filter(({ length }) => length > 1);
    return Object.fromEntries(
      repeated.map((slots, index) => {
        const name = `shape${index + 1}`;
        const [{ output: first }] = slots;
        const definition = { ...first };
        for (const key of Object.keys(first)) Reflect.deleteProperty(first, key);
        for (const { output } of slots) output.$ref = `#/$defs/${name}`;
        return [name, definition];
      }),
    );
  }

  private describe({ output }: Slot, description: string): void {
    const chars = JSON.stringify({ description }).length;
    if (description === '' || this.chars + chars > TOTAL_CHARS) return;
    this.chars += chars;
    output.description = [description, textOf(output.description)].filter(Boolean).join(' ');
  }
}

function membersChars({ properties, required = [], branches = [] }: Shape): number {
  const names = [...(properties?.keys() ?? [])];
  const members = names.length + branches.length + 1;
  return [...names, ...required].reduce((sum, name) => sum + name.length + 3, members * MEMBER_CHARS);
}

function keywordsOf({ shape, takesDigits }: Slot): JsonObject {
  const keywords = { ...shape.keywords };
  const addType = (type: string): void => {
    if (keywords.type) keywords.type = [...new Set([keywords.type, type].flat())];
  };
  if (takesDigits && keywords.type === 'integer' && keywords.format === 'int64') {
    addType('string');
    keywords.pattern = '^-?\\d+$';
  }
  if (shape.nullable) {
    addType('null');
    if (keywords.enum) keywords.enum = [...new Set([...listOf(keywords.enum), null])];
  }
  return keywords;
}
