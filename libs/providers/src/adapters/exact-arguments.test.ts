import { describe, expect, test } from 'vitest';
import { serve as serveHttp } from '../../../tools/connectors/src/http/http.fixture.ts';
import { CALL, FORMATS, serve } from '../provider.fixture.ts';

/** The scripted provider cannot hold a long number, so a proxy writes it in place of this digit. */
const STAND_IN = 7;

describe.each(FORMATS)('%s', (format) => {
  async function callsWith(digits, onText) {
    const { ask, target } = await serve(format, { calls: [{ ...CALL, args: { order: [STAND_IN] } }, CALL] });
    const upstream = new URL(target.baseURL);
    const proxy = await serveHttp(async (response) => {
      const { url, headers, body } = proxy.requests.at(-1);
      delete headers['content-length'];
      const answer = await fetch(upstream.origin + url, { method: 'POST', headers, body });
      const text = (await answer.text()).replace(
        new RegExp(`(?<=\\[)${STAND_IN}|${STAND_IN}(?=\\])`, 'g'),
        digits,
      );
      response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') }).end(text);
    });
    const { value } = await ask({ onText, target: { baseURL: proxy.url + upstream.pathname } });
    return value.calls;
  }

  describe.each([
    ['whole', undefined],
    ['streamed', () => undefined],
  ])('%s', (_, onText) => {
    test('a call with a number that would change is refused by name, and the next call stands', async () => {
      const malformed = expect.stringMatching(/order\[0\] is 9007199254740993, .* quotes/);
      expect(await callsWith('9007199254740993', onText)).toEqual([{ name: CALL.name, malformed }, CALL]);
    });

    test('a number that keeps its value passes', async () => {
      expect((await callsWith('9007199254740991.0', onText))[0].args).toEqual({ order: [2 ** 53 - 1] });
    });
  });
});
