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

interface Context {
  addWarning(warning: Warning): void;
}

const XmlReader = Reader as new (options: object) => {
  handler(type: string): object;
  fromXML(xml: string, handler: object): Promise<{ rootElement: Element; warnings: Warning[] }>;
};

/** The text is decoded by then. */
const HARMLESS = 'unsupported document encoding';

/**
 * Rejects for XML that cannot be read at all. The parser finds the line of each fault by scanning the text from its
 * start, which takes quadratic time, so it is stopped at the most problems that are shown.
 */
export async function parseXml(xml: string, { model, rootType }: Metamodel): Promise<Parsed> {
  const reader = new XmlReader({ model, lax: true });
  const faults: Warning[] = [];
  const handler = observeWarnings(reader.handler(rootType), (warning) => {
    if (warning.element || warning.message.startsWith(HARMLESS)) return;
    if (faults.length === MAX_PROBLEMS) throw new Error('There are too many problems to read on.');
    faults.push(warning);
  });
  try {
    const { rootElement, warnings } = await reader.fromXML(xml, handler);
    return { root: rootElement, warnings: warnings.filter(({ message }) => !message.startsWith(HARMLESS)) };
  } catch (error) {
    if (faults.length === MAX_PROBLEMS) return { warnings: faults };
    throw error;
  }
}

/** moddle-xml has no hook for warnings. It collects them in a context, which it gives to the root's handler first. */
function observeWarnings(handler: object, observe: (warning: Warning) => void): object {
  let current: Context | undefined;
  return Object.defineProperty(handler, 'context', {
    get: () => current,
    set(context: Context) {
      const addWarning = context.addWarning.bind(context);
      context.addWarning = (warning) => {
        observe(warning);
        addWarning(warning);
      };
      current = context;
    },
  });
}
