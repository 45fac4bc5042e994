export type {
  FormatName,
  HttpReply,
  Reply,
  ReplyCall,
  SeenCall,
  SeenMessage,
  SeenRequest,
  SeenResult,
  SeenTool,
  TurnReply,
} from './script.ts';
export { startFakeProvider, type FakeProvider, type FakeProviderOptions, type Rejection } from './server.ts';
