// A scripted OpenAI server. The model `calls-N` hands the prompt to its first tool N times in one turn, and then
// answers with the results. The model `calls-0` answers with the digest of every prompt in the transcript.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { digest } from './connector.mjs';

function reply({ model, messages, tools }) {
  const said = (role) => messages.filter((message) => message.role === role).map(({ content }) => content);
  const calls = Number(model.split('-')[1]);
  if (calls === 0) return { content: digest(said('user')) };
  if (said('tool').length > 0) return { content: said('tool').join('\n') };
  const { name, parameters } = tools[0].function;
  const call = (_, index) => {
    const args = { [parameters.required[0]]: `${index} ${said('user')[0]}` };
    return {
      index,
      id: `call_${index}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    };
  };
  return { content: null, tool_calls: Array.from({ length: calls }, call) };
}

async function complete(request, response) {
  const body = await json(request);
  const message = { role: 'assistant', ...reply(body) };
  const choice = { index: 0, finish_reason: message.tool_calls ? 'tool_calls' : 'stop' };
  const answer = (content) =>
    JSON.stringify({
      choices: [{ ...choice, ...content }],
      usage: { prompt_tokens: 100, completion_tokens: 10 },
    });
  response.setHeader('content-type', body.stream ? 'text/event-stream' : 'application/json');
  response.end(body.stream ? `data: ${answer({ delta: message })}\n\ndata: [DONE]\n\n` : answer({ message }));
}

export async function serveModel(port) {
  const server = createServer({ keepAliveTimeout: 120_000 }, (request, response) =>
    complete(request, response).catch((error) => response.writeHead(400).end(error.stack)),
  );
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return server;
}
