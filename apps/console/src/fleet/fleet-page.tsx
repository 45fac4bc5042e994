import type { ReactNode } from 'react';
import { useNow } from '../api/clock.ts';
import { duration, number } from '../ui/format.ts';
import { Badge } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { Table, type Column } from '../ui/table.tsx';
import { Line } from '../ui/text.tsx';
import { When } from '../ui/time.tsx';
import { useFleet, type Process, type Queue } from './use-fleet.ts';

const QUEUES: Column<Queue>[] = [
  {
    name: 'Queue',
    cell: ({ name }) => (
      <span className="code">
        <Line>{name}</Line>
      </span>
    ),
  },
  { name: 'Service', minor: true, cell: ({ service }) => service },
  {
    name: 'Workers',
    numeric: true,
    cell: ({ workers, waiting }) =>
      workers > 0 ? number(workers) : <Badge tone={waiting > 0 ? 'bad' : undefined}>None</Badge>,
  },
  { name: 'Waiting', numeric: true, cell: ({ waiting }) => number(waiting) },
  { name: 'In flight', numeric: true, minor: true, cell: ({ inFlight }) => number(inFlight) },
  { name: 'Throttled', numeric: true, minor: true, cell: ({ throttled }) => number(throttled) },
  { name: 'Oldest', numeric: true, cell: ({ oldestAt }) => (oldestAt ? <Age since={oldestAt} /> : '–') },
];

const PROCESSES: Column<Process>[] = [
  {
    name: 'Host',
    cell: ({ host, id }) => (
      <>
        <Line>{host}</Line>
        <small className="line code minor">{id}</small>
      </>
    ),
  },
  {
    name: 'Services',
    cell: ({ services, busy }) => (
      <span className="row">
        {services.map((service) => (
          <Badge key={service}>{service}</Badge>
        ))}
        {busy && <Badge tone="warn">Busy</Badge>}
      </span>
    ),
  },
  { name: 'Version', minor: true, cell: ({ version }) => version },
  { name: 'Started', minor: true, cell: ({ startedAt }) => <When at={startedAt} /> },
];

export function FleetPage(): ReactNode {
  const fleet = useFleet();
  return (
    <Page title="Fleet" lead="The processes that are running, and the work that waits for them.">
      <Loaded query={fleet}>
        {({ processes, queues }) => (
          <>
            <h2>Queues</h2>
            <Table label="Queues" columns={QUEUES} rows={queues} keyOf={({ name }) => name} />
            <h2>Processes</h2>
            <Table label="Processes" columns={PROCESSES} rows={processes} keyOf={({ id }) => id} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Age({ since }: { since: string }): ReactNode {
  return duration(useNow() - Date.parse(since));
}
