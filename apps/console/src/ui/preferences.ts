import { useSyncExternalStore } from 'react';

/** A choice that this browser remembers. It is empty until one is made. */
export function usePreference(name: string): [string, (value: string) => void] {
  const key = `pawl.${name}`;
  const choose = (value: string): void => {
    localStorage.setItem(key, value);
    // The browser tells only other tabs.
    dispatchEvent(new StorageEvent('storage'));
  };
  return [useSyncExternalStore(watchStorage, () => localStorage.getItem(key) ?? ''), choose];
}

export function useMedia(query: string): boolean {
  return useSyncExternalStore(
    (changed) => {
      const media = matchMedia(query);
      media.addEventListener('change', changed);
      return () => media.removeEventListener('change', changed);
    },
    () => matchMedia(query).matches,
  );
}

function watchStorage(changed: () => void): () => void {
  addEventListener('storage', changed);
  return () => removeEventListener('storage', changed);
}
