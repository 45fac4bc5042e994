import type { JsonObject } from '@pawl/kernel';
import { allOf, casesOf, drawPlot, graphOf, processOf, type Cast, type Plot } from '@pawl/random-definitions';
import { Chance } from './chance.ts';

const TOOLS = ['shop:look', 'shop:look', 'shop:pay'];
export const CAST: Cast = { argument: 'call', agentRef: 'helper', promptOf: (name) => `helper-${name}` };

/** A run's id fixes its plot. The names of its parts begin with that id and a dot. */
export function plotOf(id: string): Plot {
  const chance = new Chance(id);
  let throws = 0;
  const between = (least: number, most: number): number =>
    Math.floor(chance.between(least, most + 1, `${++throws}`));
  return drawPlot({ between }, id, TOOLS);
}

export function partNamed(name: string): Plot | undefined {
  return allOf(plotOf(name.replace(/\..*/, ''))).find((part) => part.name === name);
}

export function graphFor(id: string): JsonObject {
  return graphOf(plotOf(id), CAST);
}

export function processFor(id: string): string {
  return processOf(plotOf(id), CAST);
}

export function casesFor(id: string): { file: string; source: string }[] {
  return casesOf(plotOf(id), CAST);
}
