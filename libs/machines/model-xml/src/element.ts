/** An element as moddle reads it, with its attributes and children as properties. */
export interface Element {
  readonly $type: string;
  readonly $descriptor: { readonly ns: { readonly uri?: string; readonly localName: string } };
  readonly $parent?: Element;
  /** The attributes that the standard does not know, by their qualified names. */
  readonly $attrs?: Readonly<Record<string, string>>;
  /** Of an element that the standard does not know. */
  readonly $children?: readonly Element[];
  readonly $body?: string;
  readonly id?: string;
  readonly name?: string;
  readonly extensionElements?: { readonly values?: readonly Element[] };
  readonly [property: string]: unknown;
}

/** The name of its tag, such as `serviceTask`. */
export function kindOf({ $descriptor }: Element): string {
  return $descriptor.ns.localName.replace(/^./, (initial) => initial.toLowerCase());
}

export function extensionsOf({ extensionElements }: Element): readonly Element[] {
  return extensionElements?.values ?? [];
}
