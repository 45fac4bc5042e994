import type { Metamodel } from '@pawl/model-xml';
import cmmn from 'cmmn-moddle/resources/cmmn/json/cmmn.json' with { type: 'json' };
import cmmndi from 'cmmn-moddle/resources/cmmn/json/cmmndi.json' with { type: 'json' };
import dc from 'cmmn-moddle/resources/cmmn/json/dc.json' with { type: 'json' };
import di from 'cmmn-moddle/resources/cmmn/json/di.json' with { type: 'json' };
import { Moddle } from 'moddle';

/** The metamodel takes a start trigger's `standardEvent` for an attribute. The standard's schema makes it an element. */
const types = cmmn.types.map((type) => ({
  ...type,
  properties: type.properties?.map((each) =>
    each.name === 'standardEvent' ? { ...each, isAttr: false } : each,
  ),
}));

/** cmmn-moddle gives the metamodel. Its own parser is an old one, so the reading is left to the one that reads BPMN. */
export function metamodel(): Metamodel {
  const model = new Moddle({ cmmn: { ...cmmn, types }, cmmndi, dc, di } as never);
  return { model, rootType: 'cmmn:Definitions' };
}
