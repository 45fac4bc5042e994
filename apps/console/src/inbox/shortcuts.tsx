import { Keyboard } from 'lucide-react';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { Dialog } from '../ui/dialog.tsx';
import { Facts } from '../ui/page.tsx';
import { usePreference } from '../ui/preferences.ts';

const KEYS = {
  'Next and previous task': ['J', 'K'],
  'Claim or release': ['C'],
  'Approve, or answer': ['A'],
  Edit: ['E'],
  'Send back': ['S'],
  'Reject, or mark as failed': ['R'],
  'It happened; do it again': ['H', 'D'],
  Confirm: ['Enter'],
  'Confirm from a longer field': ['Ctrl Enter'],
  Cancel: ['Esc'],
};

/** Single keys act only while nothing is being filled in. */
export function useShortcuts(actions: Partial<Record<string, () => void>>): void {
  const [setting] = usePreference('shortcuts');
  const pressed = useEffectEvent((event: KeyboardEvent) => {
    const action = actions[event.key.toLowerCase()];
    const isChord = event.ctrlKey || event.metaKey || event.altKey;
    const isBusy = document.querySelector('dialog[open], .task form, select:focus');
    if (!action || setting === 'off' || isChord || isBusy || event.repeat) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => pressed(event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
}

export function Key({ children }: { children: string }): ReactNode {
  const [setting] = usePreference('shortcuts');
  return setting !== 'off' && <kbd aria-hidden>{children.toUpperCase()}</kbd>;
}

export function ShortcutHelp(): ReactNode {
  const [open, setOpen] = useState(false);
  const [setting, choose] = usePreference('shortcuts');
  useShortcuts({ '?': () => setOpen(true) });
  const rows = Object.entries(KEYS).map(
    ([what, keys]) => [what, keys.map((key) => <kbd key={key}>{key}</kbd>)] as const,
  );
  return (
    <>
      <button
        className="icon minor"
        aria-label="Keyboard shortcuts"
        title="Keyboard shortcuts (?)"
        onClick={() => setOpen(true)}
      >
        <Keyboard />
      </button>
      {open && (
        <Dialog title="Keyboard shortcuts" onClose={() => setOpen(false)}>
          <Facts of={Object.fromEntries(rows)} />
          <label className="row">
            <input
              type="checkbox"
              checked={setting !== 'off'}
              onChange={({ target }) => choose(target.checked ? '' : 'off')}
            />
            Use single-key shortcuts
          </label>
        </Dialog>
      )}
    </>
  );
}
