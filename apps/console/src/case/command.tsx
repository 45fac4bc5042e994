import type { CaseCommand, JsonObject, PlanItem } from '@pawl/client';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { path, post } from '../api/request.ts';
import { Fields } from '../form/field.tsx';
import { schemaOf } from '../form/schema.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import { words } from '../ui/format.ts';
import { Problem } from '../ui/notice.tsx';
import { Text } from '../ui/text.tsx';

export interface Intent {
  readonly action: CaseCommand['action'];
  readonly item?: PlanItem;
}

interface Props {
  readonly runId: string;
  readonly intent: Intent;
  readonly onClose: () => void;
}

const VARIABLES = { type: 'object', title: 'Variables to add or replace' };

export function CommandDialog({ runId, intent: { action, item }, onClose }: Props): ReactNode {
  const [inputs, setInputs] = useState<JsonObject>({});
  const [rest, setRest] = useState<JsonObject>({});
  const open =
    action === 'start' && Object.keys(schemaOf(item?.inputs?.properties)).length > 0
      ? item?.inputs
      : undefined;
  const command = { action, item: item?.item, instance: item?.instance, inputs: open && inputs, ...rest };
  const send = useMutation({
    mutationFn: () => post(path`/v1/runs/${runId}/commands`, command),
    onSuccess: onClose,
  });
  return (
    <Dialog title={item ? `${words(action)}: ${item.name ?? item.item}` : 'Set variables'} onClose={onClose}>
      <Form className="stack" action={send} onSubmit={() => send.mutate()}>
        {item?.documentation !== undefined && <Text>{item.documentation}</Text>}
        {open && <Fields schema={open} value={inputs} onChange={setInputs} />}
        <Fields
          schema={{ properties: { variables: VARIABLES }, required: item ? [] : ['variables'] }}
          value={rest}
          onChange={setRest}
        />
        <Problem error={send.error} />
        <button className="primary fit">{words(action)}</button>
      </Form>
    </Dialog>
  );
}
