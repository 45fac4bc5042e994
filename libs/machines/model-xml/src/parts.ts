import type { Term } from '@pawl/model-elements';
import type { Element } from './element.ts';
import type { Findings } from './findings.ts';

export function one(element: Element | undefined, property: string): Element | undefined {
  return element?.[property] as Element | undefined;
}

export function many(element: Element | undefined, property: string): readonly Element[] {
  return (element?.[property] as Element[] | undefined) ?? [];
}

/** Nothing, if it is blank. */
export function text(element: Element | undefined, property: string): string | undefined {
  const value = element?.[property];
  return typeof value === 'string' && value.trim() !== '' ? value.trim() : undefined;
}

/** An expression that names FEEL or CEL as its language needs no `=` or `${…}`. */
export function inLanguage(body: string, language = ''): Term {
  if (/^=|\$\{/.test(body)) return body;
  if (/feel/i.test(language)) return `=${body}`;
  return /^cel$/i.test(language) ? `\${${body}}` : body;
}

export function expressionOf(element: Element | undefined, property: string): Term | undefined {
  const expression = one(element, property);
  const body = text(expression, 'body');
  return body && inLanguage(body, text(expression, 'language'));
}

/** A condition. One that is there and has no text is refused, since leaving it out would make it hold. */
export function conditionOf(owner: Element, property: string, findings: Findings): Term | undefined {
  const condition = expressionOf(owner, property);
  const attributes = Object.keys(one(owner, property)?.$attrs ?? {});
  if (attributes.some((name) => name.endsWith(':resource'))) {
    findings.refuse(
      owner,
      `Its ${property} is in another file, which Pawl does not read. Write it in place.`,
    );
  } else if (condition === undefined && one(owner, property)) {
    findings.refuse(owner, `Its ${property} is empty. Write the condition, or remove the element.`);
  }
  return condition;
}
