import { LogOut, Moon, Sun } from 'lucide-react';
import { useLayoutEffect, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { dropToken, SIGNED_OUT, storedToken } from '../session/token.ts';
import { useUser } from '../session/user.ts';
import { useMedia, usePreference } from '../ui/preferences.ts';
import { Line } from '../ui/text.tsx';
import { sectionsFor } from './pages.ts';

export function Navigation(): ReactNode {
  const user = useUser();
  const [location] = useLocation();
  return (
    <header className="sidebar">
      <Link className="brand" href="/">
        <img src="/logo.svg" alt="" width={26} height={26} />
        Pawl
      </Link>
      <nav aria-label="Main">
        {sectionsFor(user).map(({ href, label, Icon }) => (
          <Link key={href} href={href} aria-current={location.startsWith(href) ? 'page' : undefined}>
            <Icon />
            {label}
          </Link>
        ))}
      </nav>
      <div className="account">
        <div className="who">
          <Line>{user.name}</Line>
          <small>{user.roles.join(', ') || 'no role'}</small>
        </div>
        <ThemeSwitch />
        {storedToken() && (
          <button
            className="icon"
            aria-label="Sign out"
            title="Sign out"
            onClick={() => dropToken(SIGNED_OUT)}
          >
            <LogOut />
          </button>
        )}
      </div>
    </header>
  );
}

/** Switching back to the system's theme follows the system again. */
function ThemeSwitch(): ReactNode {
  const system = useMedia('(prefers-color-scheme: dark)') ? 'dark' : 'light';
  const [chosen, choose] = usePreference('theme');
  useLayoutEffect(() => document.documentElement.setAttribute('data-theme', chosen), [chosen]);
  const other = (chosen || system) === 'dark' ? 'light' : 'dark';
  const label = `Use the ${other} theme`;
  return (
    <button
      className="icon"
      aria-label={label}
      title={label}
      onClick={() => choose(other === system ? '' : other)}
    >
      {other === 'dark' ? <Moon /> : <Sun />}
    </button>
  );
}
