import type { User } from '@pawl/client';
import { useQuery } from '@tanstack/react-query';
import { Compass, Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Redirect, Route, Switch, useLocation } from 'wouter';
import { get, hasCode } from '../api/request.ts';
import { SignInPage } from '../session/sign-in-page.tsx';
import { hasRole, UserContext } from '../session/user.ts';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { Boundary } from './boundary.tsx';
import { Navigation } from './navigation.tsx';
import { PAGES, sectionsFor } from './pages.ts';

export function App(): ReactNode {
  const me = useQuery({
    queryKey: ['me'],
    queryFn: () =>
      get<User>('/v1/me').catch((error: unknown) => {
        if (hasCode(error, 'UNAUTHENTICATED')) return null;
        throw error;
      }),
  });
  if (me.data === undefined) {
    return (
      <main className="gate">
        <title>Pawl</title>
        <Loaded query={me}>{() => null}</Loaded>
      </main>
    );
  }
  return me.data ? <Console user={me.data} /> : <SignInPage />;
}

function Console({ user }: { user: User }): ReactNode {
  const [location] = useLocation();
  // A caller's inbox has only what their runs ask them, so it is not where they begin.
  const home = sectionsFor(user).find(({ href }) => href !== '/inbox' || hasRole(user, 'approver'));
  return (
    <UserContext value={user}>
      <Toasts>
        <a className="skip" href="#main">
          Skip to the page
        </a>
        <div className="shell">
          <Navigation />
          <main id="main" tabIndex={-1}>
            <Boundary resetKey={location}>
              <Switch>
                <Route path="/">{home ? <Redirect to={home.href} replace /> : <Forbidden />}</Route>
                {PAGES.map(({ path, roles, View }) => (
                  <Route key={path} path={path}>
                    {hasRole(user, ...roles) ? <View /> : <Forbidden />}
                  </Route>
                ))}
                <Route component={NotFound} />
              </Switch>
            </Boundary>
          </main>
        </div>
      </Toasts>
    </UserContext>
  );
}

function Forbidden(): ReactNode {
  return (
    <Page title="No access">
      <Empty icon={Lock} title="Your account cannot open this page">
        Ask whoever runs Pawl for your team to give you the role that it needs.
      </Empty>
    </Page>
  );
}

function NotFound(): ReactNode {
  return (
    <Page title="Page not found">
      <Empty icon={Compass} title="There is nothing at this address">
        Check the link, or choose a page from the menu.
      </Empty>
    </Page>
  );
}
