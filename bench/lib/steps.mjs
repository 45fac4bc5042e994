// The two steps that every peer makes durable.
import OpenAI from 'openai';
import { echo, parameters } from './echo.mjs';

const tools = [
  { type: 'function', function: { name: 'bench__echo', description: 'Echoes its input.', parameters } },
];

export function createSteps(modelUrl) {
  const openai = new OpenAI({ baseURL: modelUrl, apiKey: 'unused', maxRetries: 0 });
  return {
    async callModel(model, messages) {
      const { choices, usage } = await openai.chat.completions.create({ model, messages, tools });
      return { message: choices[0].message, usage };
    },
    async callTool(call) {
      return { role: 'tool', tool_call_id: call.id, content: echo(JSON.parse(call.function.arguments)) };
    },
  };
}
