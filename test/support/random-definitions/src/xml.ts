import type { Plot } from './plot.ts';

export type Attributes = Readonly<Record<string, string | undefined>>;

export function variableOf({ name }: Plot): string {
  return name.replace(/\W/g, '_');
}

export function mapping(name: string, source?: string): string {
  return ours('mapping', {}, tag('p:output', { name, source }));
}

export function ours(name: string, attributes: Attributes, ...children: string[]): string {
  return tag('extensionElements', {}, tag(`p:${name}`, attributes, ...children));
}

/** No name in a plot needs escaping between single quotes. */
export function tag(name: string, attributes: Attributes = {}, ...children: string[]): string {
  const written = Object.entries(attributes).map(([key, value]) =>
    value === undefined ? '' : ` ${key}='${value}'`,
  );
  return `<${name}${written.join('')}>${children.join('')}</${name}>`;
}
