export { ConversationLine } from './conversation-line.ts';
export { Reducer } from './reducer.ts';
export { reducerService } from './service.ts';
