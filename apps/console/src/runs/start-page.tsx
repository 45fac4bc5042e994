import type { JsonObject, Run } from '@pawl/client';
import { useMutation } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { useId, useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { path, post } from '../api/request.ts';
import { useDefinitions } from '../definitions/use-definitions.ts';
import { Fields } from '../form/field.tsx';
import { schemaOf } from '../form/schema.ts';
import { Form } from '../ui/form.tsx';
import { Problem } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { useFilters } from '../ui/use-filters.ts';
import { RUN_TYPES, type RunType } from './run-types.ts';

const OPTIONS = {
  context: {
    type: 'object',
    description: 'Facts that tools and tasks receive, and that no model can change.',
  },
  id: { type: 'string', title: 'Run ID', description: 'The same start under the same ID is one run.' },
};

export function StartPage(): ReactNode {
  const [{ kind, ref = '' }] = useFilters();
  const types = Object.entries(RUN_TYPES);
  const [type, setType] = useState(
    (types.find(([, each]) => each.definition.kind === kind) ?? types[0])?.[0] ?? '',
  );
  const chosen = RUN_TYPES[type];
  return (
    <Page title="Start a run">
      <div className="card stack narrow">
        <label className="field">
          What to run
          <select value={type} onChange={({ target }) => setType(target.value)}>
            {types.map(([name, { label }]) => (
              <option key={name} value={name}>
                {label}
              </option>
            ))}
          </select>
        </label>
        {chosen && <StartForm key={chosen.definition.kind} type={type} {...chosen} suggested={ref} />}
      </div>
    </Page>
  );
}

function StartForm({
  type,
  definition,
  inputs: schema,
  options: ownOptions,
  suggested,
}: RunType & { type: string; suggested: string }): ReactNode {
  const [, navigate] = useLocation();
  const listId = useId();
  const known = useDefinitions().data?.filter(({ kind }) => definition.kind === (kind as string));
  const [ref, setRef] = useState(suggested);
  const [given, setGiven] = useState<JsonObject>({});
  const [options, setOptions] = useState<JsonObject>({});
  const start = useMutation({
    mutationFn() {
      const { inputs, ...rest } = options;
      const input = { ...schemaOf(inputs), ...given, [definition.input]: ref.trim() };
      return post<Run>('/v1/runs', { ...rest, type, input });
    },
    onSuccess: ({ id }) => navigate(path`/runs/${id}`),
  });
  return (
    <Form className="stack" action={start} onSubmit={() => start.mutate()}>
      <label className="field">
        {definition.label}
        <input
          required
          list={listId}
          placeholder="name, or name@3"
          value={ref}
          onChange={({ target }) => setRef(target.value)}
        />
      </label>
      <datalist id={listId}>
        {known?.map((each) => (
          <option key={each.ref} value={each.ref} />
        ))}
      </datalist>
      <Fields schema={schema} value={given} onChange={setGiven} />
      <details>
        <summary>More options</summary>
        <div className="stack">
          <Fields
            schema={{ properties: { ...ownOptions, ...OPTIONS } }}
            value={options}
            onChange={setOptions}
          />
        </div>
      </details>
      <Problem error={start.error} />
      <button className="primary fit">
        <Play /> Start
      </button>
    </Form>
  );
}
