import type { Event, Json, JsonObject } from '@pawl/kernel';
import type { Seals } from '@pawl/model-elements';
import type { ProcessSetup } from './setup.ts';
import type { Token, Wait } from './state.ts';

type Of<Type extends string, Data = unknown> = Event<Type, { readonly token: number } & Readonly<Data>>;
export type Arrival = Pick<Token, 'node' | 'parent' | 'flow' | 'index' | 'variables'>;

export type ProcessEvent =
  | Event<'process.started', ProcessSetup>
  | Event<'process.paused', { readonly timer: string; readonly pauses: number }>
  | Event<'process.sealed', { readonly seals: Seals }>
  | Of<'process.arrived' | 'process.listened', Arrival>
  | Of<'process.held' | 'process.satisfied'>
  | Of<'process.entered', { node: string; name?: string }>
  | Of<'process.waited', Wait>
  | Of<'process.wrote', { values: JsonObject }>
  | Of<'process.multiplied', { count: number; items?: readonly Json[] }>
  | Of<'process.collected', { index: number; result: Json; bytes: number }>
  | Of<'process.caught', { node: string; code: string; message?: string }>
  | Of<'process.left' | 'process.withdrew', { node: string }>;
