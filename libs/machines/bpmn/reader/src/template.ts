import { EXTENSIONS, kindOf, text, type Element } from '@pawl/model-xml';
import type { Extensions } from './extensions.ts';

/**
 * Camunda's modellers write an element template only in Zeebe's words. For a task that was made from one of
 * our templates, this gives the task as it would be with our extension.
 */
export function fromTemplate(task: Element, extensions: Extensions): Element | undefined {
  if (!extensions.attribute('modelerTemplate')?.startsWith('pawl.')) return undefined;
  extensions.attribute('modelerTemplateVersion');
  const type = text(extensions.element('taskDefinition', true), 'type');
  const mappings = (extensions.element('ioMapping', true)?.$children ?? []).map((each) =>
    ours(kindOf(each), { name: each.target, [kindOf(each) === 'input' ? 'value' : 'source']: each.source }),
  );
  const { $type, $descriptor, id } = task;
  return {
    $type,
    $descriptor,
    id,
    extensionElements: { values: [ours('taskDefinition', { type, $children: mappings })] },
  };
}

function ours(localName: string, properties: Record<string, unknown>): Element {
  return { $type: localName, $descriptor: { ns: { uri: EXTENSIONS.bpmn, localName } }, ...properties };
}
