import { MAX_PROBLEMS } from '@pawl/schema';
// @ts-expect-error -- The package has no types.
import { Reader } from 'moddle-xml';
import type { Element } from './element.ts';

/** A standard's types, as a `Moddle` holds them, and the type of a document's root. */
export interface Metamodel {
  readonly model: object;
  readonly rootType: string;
}

export interface Warning {
  readonly message: string;
  /** Absent for content that the parser could make no element of. */
  readonly element?: Element;
}

export type Parsed =
  | { readonly root: Element; readonly warnings: readonly Warning[] }
  /** Reading stopped at these. */
  | { readonly root?: undefined; readonly warnings: readonly Warning[] };

interface Document {
  readonly rootElement: Element;
  readonly warnings: readonly Warning[];
}

const XmlReader = Reader as new (options: object) => {
  fromXML(xml: string, rootType: string): Promise<Document>;
};

/** Most models are shorter than this, and so are parsed only once. */
const FIRST_PART_CHARS = 32 * 1024;

/**
 * Rejects for XML that cannot be read at all. The parser cannot be stopped, and finds the line of each fault by scanning
 * the text from its start. So it gets ever longer beginnings of a long text, until one has all the problems to be shown.
 */
export async function parseXml(xml: string, { model, rootType }: Metamodel): Promise<Parsed> {
  const parse = (text: string): Promise<Document> =>
    new XmlReader({ model, lax: true }).fromXML(text, rootType);
  for (let length = FIRST_PART_CHARS; length < xml.length; length *= 2) {
    const { warnings = [] } = await parse(xml.slice(0, length)).catch(
      (error: unknown) => error as Partial<Document>,
    );
    const faults = warnings.filter((warning) => !warning.element && matters(warning));
    // The last may come from the cut.
    if (faults.length > MAX_PROBLEMS) return { warnings: faults.slice(0, MAX_PROBLEMS) };
  }
  const { rootElement, warnings } = await parse(xml);
  return { root: rootElement, warnings: warnings.filter(matters) };
}

/** The text is decoded by then, so its declared encoding does not. */
function matters({ message }: Warning): boolean {
  return !message.startsWith('unsupported document encoding');
}
