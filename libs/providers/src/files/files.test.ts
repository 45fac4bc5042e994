import { sampleFile, samplePdf, samplePhoto } from '@pawl/fake-providers';
import { fileMarker, userMessage } from '@pawl/kernel';
import { describe, expect, test } from 'vitest';
import { CALL, FORMATS, results, serve, user } from '../provider.fixture.ts';

const [PHOTO, OTHER, PDF] = [samplePhoto(), samplePhoto('other.png'), samplePdf('invoice')];
const BROKEN = sampleFile('broken.png', 'image/png', 'This is no image.');
const DONE = { text: 'Done.' };
const THINKING = { reasoning: 'Hm.', calls: [CALL] };

const saying = (...parts) => userMessage([{ type: 'text', text: 'Look.' }, ...parts]);
const giving = (...files) => results({ content: files.map(fileMarker).join('\n'), files, isError: false });
const bare = (...files) => files.map(({ mediaType, data }) => ({ mediaType, data }));
const contentsOf = ({ messages }) => messages.flatMap((message) => message.results ?? message);
const filesSeen = (request) => contentsOf(request).flatMap(({ files = [] }) => files);
const textSeen = (request) =>
  contentsOf(request)
    .map(({ text, content }) => text ?? content)
    .join('\n');
const reasoned = ({ messages }) =>
  messages.filter(({ role }) => role === 'assistant').map((turn) => turn.reasoned);

describe.each(FORMATS)('%s', (format) => {
  test('images and PDFs of prompts and results arrive as files, under signed reasoning', async () => {
    const { fake, converse } = await serve(format, THINKING, THINKING, DONE);
    await converse([saying(PHOTO, { type: 'text', text: ' ' }, PDF), giving(OTHER, PDF), results('ok')]);

    const last = fake.requests.at(-1);
    expect(filesSeen(last)).toEqual(bare(PHOTO, PDF, OTHER, PDF));
    expect(last.messages[0].text).toBe(
      'Look.\n[file "photo.png": image/png]\n[file "invoice": application/pdf]',
    );
    expect([reasoned(last), fake.rejections]).toEqual([[true, true], []]);
  });

  test('a text document is decoded by its charset', async () => {
    const notes = sampleFile('a.csv', 'text/csv; charset=windows-1252', Buffer.from([0x35, 0x20, 0x80]));
    const { fake, converse } = await serve(format, { calls: [CALL] }, DONE);
    await converse([saying(notes), giving(notes)]);

    const last = fake.requests.at(-1);
    const documents = filesSeen(last).map(({ data }) => Buffer.from(data, 'base64').toString());
    if (format === 'anthropic') expect(documents).toEqual(['5 €', '5 €']);
    else expect(textSeen(last).split('[file "a.csv": text/csv]\n5 €\n[end of file]')).toHaveLength(3);
  });

  test('an image is sent as what its bytes are, whatever it was declared as', async () => {
    const { fake, converse } = await serve(format, DONE);
    await converse([
      saying({ ...PHOTO, mediaType: 'image/jpg' }, { ...PDF, mediaType: 'application/octet-stream' }),
    ]);
    expect([filesSeen(fake.requests[0]), fake.rejections]).toEqual([bare(PHOTO, PDF), []]);
  });

  test("a failed call's screenshot is shown too", async () => {
    const { fake, converse } = await serve(format, { calls: [CALL] }, DONE);
    await converse([user('Go.'), results({ content: '{"error":"No."}', files: [PHOTO], isError: true })]);
    expect([filesSeen(fake.requests[1]), fake.rejections]).toEqual([bare(PHOTO), []]);
  });

  test.each([
    [undefined, [PHOTO, PDF]],
    [['image/*'], [PHOTO]],
    [[], []],
  ])('with the fileTypes %j, the other files are markers', async (fileTypes, sent) => {
    const zip = sampleFile('all.zip', 'application/zip', 'PK');
    const { fake, converse } = await serve(format, THINKING, DONE);
    await converse([saying(PHOTO, zip), giving(PDF)], { target: { fileTypes } });

    const last = fake.requests.at(-1);
    expect([filesSeen(last), reasoned(last), fake.rejections]).toEqual([bare(...sent), [true], []]);
    expect(textSeen(last)).toContain('[file "all.zip": application/zip] is not shown');
    expect(textSeen(last).match(/is not shown/g)).toHaveLength(3 - sent.length);
  });

  test('a refused file is left out from then on, and costs no other file and no reasoning', async () => {
    const { fake, converse } = await serve(format, THINKING, THINKING, THINKING, DONE);
    const turns = await converse([saying(PHOTO), giving(BROKEN), giving(OTHER), results('ok')]);

    const last = fake.requests.at(-1);
    expect([filesSeen(last), reasoned(last)]).toEqual([bare(PHOTO, OTHER), [true, true, true]]);
    expect(textSeen(last)).toContain('[file "broken.png": image/png] is not shown: your provider refused');
    expect(turns.map(({ refusedFiles }) => refusedFiles?.error)).toEqual([
      undefined,
      expect.stringContaining('does not match its media type'),
      undefined,
      undefined,
    ]);
    expect(fake.rejections).toHaveLength(2);
  });

  test('when the files are too many together, the old ones go and the new ones are shown', async () => {
    const { fake, converse } = await serve(format, (request) =>
      filesSeen(request).length > 2 ? { status: 413 } : THINKING,
    );
    const photos = [samplePhoto(), samplePhoto()];
    await converse([saying(PHOTO), giving(OTHER), giving(photos[0]), giving(photos[1])]);

    const last = fake.requests.at(-1);
    expect([filesSeen(last), reasoned(last).at(-1), fake.rejections]).toEqual([bare(...photos), true, []]);
    expect(fake.requests).toHaveLength(5);
  });

  test('a photo is not charged as text when the provider reports no usage', async () => {
    const { ask } = await serve(format, { ...DONE, usage: null });
    const { usage } = await ask({ messages: [saying(samplePhoto('large.png', 1_000_000))] });
    expect(usage.inputTokens).toBeGreaterThan(1600);
    expect(usage.inputTokens).toBeLessThan(1900);
  });
});

test.each([
  [400, 'unknown variant `image_url`, expected `text`'],
  [404, 'No endpoints found that support image input'],
  [500, 'image input is not supported - hint: you may need to provide the mmproj'],
])('a model that answers %i to any file gets markers', async (status, message) => {
  const { fake, converse } = await serve('chat', (request) =>
    filesSeen(request).length > 0 ? { status, body: { error: { message } } } : DONE,
  );
  await converse([saying(PHOTO), user('And?')]);
  expect(fake.requests.map((request) => filesSeen(request).length)).toEqual([1, 0, 0]);
  expect(fake.requests[2].body.messages[1].content).toMatch(
    /^Look.\n\[file "photo.png": image\/png\] is not shown/,
  );
});

test('a server that takes images and no PDFs is still shown the images', async () => {
  const { fake, converse } = await serve('chat', (request) =>
    filesSeen(request).some(({ mediaType }) => mediaType === PDF.mediaType) ? { status: 400 } : DONE,
  );
  await converse([saying(PDF, PHOTO)]);
  expect(filesSeen(fake.requests.at(-1))).toEqual(bare(PHOTO));
});

test('an image that is too large for Anthropic does not cost the one beside it', async () => {
  const { fake, converse } = await serve('anthropic', DONE);
  await converse([saying(PHOTO, samplePhoto('huge.png', 4_000_000))]);
  expect([filesSeen(fake.requests[0]), fake.rejections.length]).toEqual([bare(PHOTO), 1]);
});

test('another model is shown what the one before it refused', async () => {
  const { fake, ask } = await serve('chat', { status: 400 }, DONE);
  const { value: response } = await ask({ messages: [saying(PHOTO)] });
  const messages = [saying(PHOTO), { role: 'assistant', response }, user('And now?')];
  await ask({ messages, target: { model: 'gpt-6' } });
  expect(filesSeen(fake.requests.at(-1))).toEqual(bare(PHOTO));
});

test('Gemini gets in a message of their own the files that a result cannot hold', async () => {
  const sound = sampleFile('call.wav', 'audio/wav', 'RIFF');
  for (const [model, inResult] of [
    ['gemini-3-pro', bare(PHOTO)],
    ['gemini-2.5-pro', undefined],
  ]) {
    const { fake, converse } = await serve('gemini', { calls: [CALL] }, DONE);
    await converse([user('Go.'), giving(PHOTO, sound)], { target: { model } });
    expect(fake.requests[1].messages[2].results[0].files).toEqual(inResult);
    expect([filesSeen(fake.requests[1]), fake.rejections]).toEqual([bare(PHOTO, sound), []]);
  }
});

const TOO_LONG = { status: 400, body: { error: { message: 'prompt is too long' } } };

test('a document that is longer than the window is left out', async () => {
  const { ask } = await serve('anthropic', TOO_LONG, DONE);
  const outcome = await ask({
    messages: [saying(sampleFile('log.txt', 'text/plain', 'line\n'.repeat(9000)))],
  });
  expect(outcome.value).toMatchObject({ text: 'Done.', refusedFiles: { model: 'claude-sonnet-5' } });
});

test.each([
  ['a window that text has filled', TOO_LONG, 'context_too_long', 1],
  ['a rate limit', { status: 429 }, 'rate_limited', 1],
  ['an outage', { status: 500 }, 'unavailable', 1],
  ['an unknown model', { status: 404 }, 'bad_request', 2],
])('%s is reported as itself', async (_, reply, reason, requests) => {
  const { fake, ask } = await serve('anthropic', reply);
  const { error } = await ask({ messages: [saying(PHOTO, { type: 'text', text: 'word '.repeat(9000) })] });
  expect([error.reason, fake.requests.length]).toEqual([reason, requests]);
});
