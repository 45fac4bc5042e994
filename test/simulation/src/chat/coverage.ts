import { pairsIn, type ChatEvidence } from './audit.ts';

/** Counts what the conversations went through. */
export function countChatExperiences({ ledger, chronicle, plan, trace }: ChatEvidence): void {
  for (const { chatId, whenBusy, ending, answeredWith } of ledger.sent.values()) {
    const door = plan.chats.find(({ id }) => id === chatId)?.door ?? '';
    trace.count(`${whenBusy} over ${door} that ${ending?.answeredBy === undefined ? 'ran' : 'was taken'}`);
    if (ending?.answeredBy !== undefined) trace.count(`merged run that is ${ending.status}`);
    if (ending?.answeredBy !== undefined && answeredWith.length > 1) trace.count('repeat of a merged start');
    if (ending?.error) trace.count('chat that filled its window');
  }
  for (const { outcome } of ledger.replies) if (outcome) trace.count(`reply that was ${outcome}`);
  const results = ledger.requests.flatMap(pairsIn).map(({ result }) => result.content);
  if (results.some((text) => text.includes('AGENT_REJECTED'))) trace.count('chat that went on after a no');
  if (results.some((text) => text.includes('before the question'))) trace.count('answer that was sent early');

  for (const history of chronicle.all) {
    const { id, facts, run } = history;
    const who = run.start.parent ? 'a sub-agent' : 'an agent';
    for (const { type, tick } of facts.filter(({ author }) => author === id)) {
      if (type === 'message.replied') trace.count(`message that answered ${who}`);
      if ((type as string) === 'agent.compacted') trace.count(`compaction after ${plan.window}`);
      if (type !== 'run.interrupted') continue;
      trace.count(`interruption of ${who}`);
      if (history.all('tool.completed').some((result) => result.tick > tick))
        trace.count('call that finished after an interruption');
    }
  }
}
