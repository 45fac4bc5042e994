import addFormats from 'ajv-formats';
import type { Engine } from './engine.ts';

const BEYOND_ASCII = /[\u{A0}-\u{10FFFF}]/gu;
/** Each of these standard formats is another one that also allows characters beyond ASCII. */
const INTERNATIONAL = {
  iri: 'uri',
  'iri-reference': 'uri-reference',
  'idn-email': 'email',
  'idn-hostname': 'hostname',
} as const;

/** Every format of the standard, and those of OpenAPI. */
export function addKnownFormats(ajv: Engine): void {
  addFormats(ajv, { keywords: false });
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
