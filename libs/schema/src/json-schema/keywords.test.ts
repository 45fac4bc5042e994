import { Ajv } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { isKnownKeyword, VALIDATING_KEYWORDS } from './keywords.ts';

// Ajv's table of rules is not documented, so only this test reads it.
test.each([Ajv, Ajv2019, Ajv2020])(
  'every keyword of $name is known, and metered if it runs code',
  (Engine) => {
    const ajv = new Engine().removeKeyword('id');
    const keywords = Object.keys(ajv.RULES.keywords);
    const withCode = keywords.filter((keyword) => 'code' in Object(ajv.getKeyword(keyword)));
    expect(keywords.filter((keyword) => !isKnownKeyword(keyword))).toEqual([]);
    expect(VALIDATING_KEYWORDS).toEqual(expect.arrayContaining(withCode));
  },
);
