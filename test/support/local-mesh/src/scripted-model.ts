import type { Reply, SeenRequest } from '@pawl/fake-providers';

/** Plays the forecaster: looks up the city that ends the prompt, then repeats what the tool said. */
export function forecast({ messages }: SeenRequest): Reply {
  const last = messages.at(-1);
  if (last?.role === 'tool') return { text: last.results.map(({ content }) => content).join(' ') };
  const city = last?.text.match(/\p{L}+/gu)?.at(-1) ?? 'Bergen';
  return { calls: [{ name: 'weather__today', args: { city } }] };
}
