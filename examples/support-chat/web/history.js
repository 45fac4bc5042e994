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
  const messages = [];
  let response;
  for (const item of items) {
    if (item.role === 'user') {
      messages.push({ id: `user-${item.id}`, role: 'user', parts: partsOf(item) });
      // An answer that was given through a task route started no run.
      if (item.id !== item.runId) continue;
      // It is there even while it is empty, so that a resumed response lands in its place.
      response = { id: item.runId, role: 'assistant', parts: [] };
      messages.push(response);
    } else if (item.ending) response.metadata = { outcome: item.ending.status };
    else response.parts.push(...partsOf(item));
  }
  return messages;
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
    ...calls.map(({ id, tool, status, args, result }) => ({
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
