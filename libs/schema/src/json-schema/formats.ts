import addFormats, { type FormatName } from 'ajv-formats';
import type { Engine } from './engine.ts';

const STOCK_FORMATS: FormatName[] = [
  ...(['date', 'time', 'date-time', 'iso-time', 'iso-date-time', 'duration'] as const),
  ...(['uri', 'uri-reference', 'uri-template', 'url', 'email', 'hostname', 'ipv4', 'ipv6'] as const),
  ...(['regex', 'uuid', 'json-pointer', 'json-pointer-uri-fragment', 'relative-json-pointer'] as const),
  ...(['byte', 'int32', 'int64', 'float', 'double', 'password', 'binary'] as const),
];
const BEYOND_ASCII = /[\u{A0}-\u{10FFFF}]/gu;
/** Each of these standard formats is another one that also allows characters beyond ASCII. */
const INTERNATIONAL = {
  iri: 'uri',
  'iri-reference': 'uri-reference',
  'idn-email': 'email',
  'idn-hostname': 'hostname',
} as const;

export function isKnownFormat(name: string): boolean {
  return STOCK_FORMATS.some((format) => format === name) || Object.hasOwn(INTERNATIONAL, name);
}

/** Every format of the standard, and those of OpenAPI. */
export function addKnownFormats(ajv: Engine): void {
  addFormats(ajv, { formats: STOCK_FORMATS, keywords: false });
  // The stock `url` backtracks.
  ajv.addFormat('url', (text) => URL.canParse(text));
  for (const [name, asciiName] of Object.entries(INTERNATIONAL)) {
    const format = addFormats.get(asciiName) as RegExp | ((text: string) => boolean);
    ajv.addFormat(name, (text) => {
      const ascii = text.replace(BEYOND_ASCII, 'x');
      return format instanceof RegExp ? format.test(ascii) : format(ascii);
    });
  }
}
