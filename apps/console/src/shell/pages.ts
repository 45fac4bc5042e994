import type { User } from '@pawl/client';
import { Activity, FileText, Inbox, Server, Wrench, type LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import { DefinitionPage } from '../definitions/definition-page.tsx';
import { DefinitionsPage } from '../definitions/definitions-page.tsx';
import { ToolsPage } from '../definitions/tools-page.tsx';
import { FleetPage } from '../fleet/fleet-page.tsx';
import { InboxPage } from '../inbox/inbox-page.tsx';
import { RunPage } from '../runs/run-page.tsx';
import { RunsPage } from '../runs/runs-page.tsx';
import { StartPage } from '../runs/start-page.tsx';
import { hasRole, type Role } from '../session/user.ts';

interface Section {
  readonly href: string;
  readonly label: string;
  readonly Icon: LucideIcon;
}

interface PageRoute {
  readonly path: string;
  /** Any one of them opens the page. */
  readonly roles: readonly Role[];
  readonly View: ComponentType;
  /** Its place in the menu. */
  readonly section?: Section;
}

export const PAGES: readonly PageRoute[] = [
  {
    path: '/inbox/:id?',
    roles: ['approver', 'caller'],
    View: InboxPage,
    section: { href: '/inbox', label: 'Inbox', Icon: Inbox },
  },
  {
    path: '/runs',
    roles: ['caller', 'viewer'],
    View: RunsPage,
    section: { href: '/runs', label: 'Runs', Icon: Activity },
  },
  { path: '/runs/:id/:view?', roles: ['caller', 'viewer'], View: RunPage },
  { path: '/start', roles: ['caller'], View: StartPage },
  {
    path: '/definitions',
    roles: ['viewer'],
    View: DefinitionsPage,
    section: { href: '/definitions', label: 'Definitions', Icon: FileText },
  },
  { path: '/definitions/:kind/:ref', roles: ['viewer'], View: DefinitionPage },
  {
    path: '/tools',
    roles: ['caller', 'viewer'],
    View: ToolsPage,
    section: { href: '/tools', label: 'Tools', Icon: Wrench },
  },
  {
    path: '/fleet',
    roles: ['viewer'],
    View: FleetPage,
    section: { href: '/fleet', label: 'Fleet', Icon: Server },
  },
];

export function sectionsFor(user: User): Section[] {
  return PAGES.flatMap(({ roles, section }) => (section && hasRole(user, ...roles) ? section : []));
}
