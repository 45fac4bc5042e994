export { readBlob } from './blobs.ts';
export { openJetStream, type JetStreamOptions } from './open.ts';
export { connectionOptions } from './options.ts';
export { isStray } from './strays.ts';
export { surveyNats, type NatsSurvey } from './survey.ts';
