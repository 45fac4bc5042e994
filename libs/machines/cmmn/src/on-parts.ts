import { indexOfId } from '@pawl/kernel';
import { criteriaIndexOf, eventKey } from './criteria-index.ts';
import type { Move } from './events.ts';
import { instanceOf, isLive, itemOf, type Case, type SatisfiedOnPart, type Instance } from './state.ts';

type ItemEvent = Pick<Move, 'transition' | 'criterion' | 'error'>;

/** Marks the on-parts that a transition of the sources satisfies. One stays so until its criterion is. */
export function satisfyOnParts(state: Case, sources: readonly Instance[], happening: ItemEvent): Case {
  const { transition, criterion: through, error } = happening;
  const { listeners } = criteriaIndexOf(state.model);
  const affected = new Set(sources.flatMap(({ item }) => listeners.get(eventKey(item, transition)) ?? []));
  if (affected.size === 0) return state;
  const byItem = new Map(sources.map((source) => [source.item, source]));
  const news = new Map<Instance, SatisfiedOnPart[]>();
  for (const listener of state.instances.filter((each) => affected.has(each.item) && isLive(state, each))) {
    const { entry, exit } = itemOf(state, listener.item);
    for (const { id, on } of listener.state === 'available' ? [...entry, ...exit] : exit) {
      for (const [part, awaited] of on.entries()) {
        const source = byItem.get(awaited.source);
        if (!source || awaited.transition !== transition || (awaited.criterion ?? through) !== through)
          continue;
        if (areApart(state, source, listener)) continue;
        const fault = error && { ...error, item: source.item };
        news.set(listener, [
          ...(news.get(listener) ?? []),
          { criterion: id, part, move: state.moves, fault },
        ]);
      }
    }
  }
  if (news.size === 0) return state;
  const instances = [...state.instances];
  for (const [listener, parts] of news)
    instances[indexOfId(instances, listener.id)] = withSatisfiedParts(listener, parts);
  return { ...state, instances };
}

function withSatisfiedParts(instance: Instance, news: readonly SatisfiedOnPart[]): Instance {
  const kept = instance.heard.filter(
    (old) => !news.some(({ criterion, part }) => criterion === old.criterion && part === old.part),
  );
  return { ...instance, heard: [...kept, ...news] };
}

/** What happens inside one instance of a stage satisfies no on-part inside another instance of that stage. */
function areApart(state: Case, source: Instance, listener: Instance): boolean {
  const around = stagesFrom(state, source.stage);
  const own = stagesFrom(state, listener.state === 'active' ? listener.id : listener.stage);
  return [...own].some(([definition, id]) => (around.get(definition) ?? id) !== id);
}

function stagesFrom(state: Case, id: number | undefined): Map<string, number> {
  const stages = new Map<string, number>();
  for (let at = instanceOf(state, id); at; at = instanceOf(state, at.stage)) {
    const item = itemOf(state, at.item);
    if (item.kind === 'stage') stages.set(item.definition, at.id);
  }
  return stages;
}
