export { LONGEST_ID, type ServiceModule } from './create-app.ts';
export type { Engine } from './engine.ts';
export { Host } from './host.ts';
export { storeFile } from './open-ports.ts';
export { Phase } from './phase.ts';
export {
  surveyDisk,
  surveyFleet,
  surveyNats,
  surveyRedis,
  surveyServedQueues,
  surveyStore,
  type Fleet,
  type NatsSurvey,
  type StoreSurvey,
} from './survey.ts';
