const CALL_STATES = {
  running: 'input-available',
  waiting: 'approval-requested',
  completed: 'output-available',
  rejected: 'output-denied',
};

/** A conversation as the AI SDK's messages. */
export async function loadHistory(pawlUrl, id) {
  const items = [];
  for (let query = ''; query !== undefined;) {
    const response = await fetch(`${pawlUrl}/v1/conversations/${encodeURIComponent(id)}${query}`);
    if (response.status === 404) return [];
    if (!response.ok) throw new Error(await response.text());
    const page = await response.json();
    items.push(...page.items);
    query = page.next === null ? undefined : `?cursor=${encodeURIComponent(page.next)}`;
  }
  return toMessages(items);
}

/** A response has the id of the run that the message before it started, as in the stream. */
function toMessages(items) {
  const messages = new Map();
  let responseId;
  for (const item of items) {
    if (item.role === 'user') {
      responseId = item.runId;
      messages.set(`user-${item.id}`, { id: `user-${item.id}`, role: 'user', parts: partsOf(item) });
      continue;
    }
    const response = messages.get(responseId) ?? { id: responseId, role: 'assistant', parts: [] };
    messages.set(responseId, response);
    if (item.ending) response.metadata = { outcome: item.ending.status };
    else response.parts.push(...partsOf(item));
  }
  return [...messages.values()];
}

function partsOf({ runId, text, files = [], calls = [], question }) {
  const parts = [
    ...files.map(({ mediaType, data, name }) => ({
      type: 'file',
      mediaType,
      filename: name,
      url: `data:${mediaType};base64,${data}`,
    })),
    ...(text === '' ? [] : [{ type: 'text', text }]),
    ...calls
      .filter(({ tool }) => tool !== 'pawl:ask')
      .map(({ id, tool, status, args, result }) => ({
        type: `tool-${tool}`,
        toolCallId: `${runId}.${id}`,
        state: CALL_STATES[status] ?? 'output-error',
        input: args,
        output: result,
      })),
  ];
  if (!question?.open) return parts;
  const input = { question: text, options: question.options };
  return [...parts, { type: 'tool-pawl:ask', toolCallId: question.taskId, state: 'input-available', input }];
}
