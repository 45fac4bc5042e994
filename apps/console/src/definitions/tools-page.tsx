import type { Capability, Page as List } from '@pawl/client';
import { useQuery } from '@tanstack/react-query';
import { Wrench } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { get } from '../api/request.ts';
import { propertiesOf, textOf } from '../form/schema.ts';
import { Disclosure } from '../ui/dialog.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded, useFirst } from '../ui/states.tsx';
import { Code, Inline, Text } from '../ui/text.tsx';

const TOOLS = 100;

export function ToolsPage(): ReactNode {
  const query = useQuery({ queryKey: ['tools'], queryFn: () => get<List<Capability>>('/v1/capabilities') });
  const [search, setSearch] = useState('');
  const matches = ({ name, description }: Capability): boolean =>
    `${name} ${description}`.toLowerCase().includes(search.trim().toLowerCase());
  const [tools, more] = useFirst(query.data?.items.filter(matches) ?? [], TOOLS);
  const box = (
    <input
      type="search"
      aria-label="Search tools"
      placeholder="Search tools"
      value={search}
      onChange={({ target }) => setSearch(target.value)}
    />
  );
  return (
    <Page title="Tools" lead="What agents can be allowed to call." actions={box}>
      <Loaded query={query}>
        {() =>
          tools.length > 0 ? (
            <div className="tools">
              {tools.map((tool) => (
                <Tool key={tool.name} {...tool} />
              ))}
            </div>
          ) : (
            <Empty icon={Wrench} title="No tool matches">
              A tool is listed once a worker has registered it.
            </Empty>
          )
        }
      </Loaded>
      {more}
    </Page>
  );
}

function Tool({ name, description, schema }: Capability): ReactNode {
  return (
    <section className="card part">
      <h2 className="code">
        <Inline>{name}</Inline>
      </h2>
      <Text>{description}</Text>
      <ul className="parameters">
        {propertiesOf(schema, {}).map(({ key, required, schema: inner }) => (
          <li key={key}>
            <code>
              <Inline>{key}</Inline>
            </code>{' '}
            <small>
              <Inline>
                {[textOf(inner.type), required ? 'required' : 'optional'].filter(Boolean).join(', ')}
              </Inline>
            </small>
          </li>
        ))}
      </ul>
      <Disclosure summary="Schema">
        <Code value={schema} />
      </Disclosure>
    </section>
  );
}
