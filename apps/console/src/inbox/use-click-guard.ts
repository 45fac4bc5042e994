import { useEffect, useState } from 'react';

/** Presses that follow each other within this time belong to the same impatient gesture. */
const QUIET_MS = 1500;

/**
 * After a decision the next task opens under the pointer, where further clicks would decide it unread. Gives whether
 * its choices must ignore the pointer, which they do from `raise` until the presses have stopped for a moment.
 */
export function useClickGuard(taskId: string | undefined): [isRaised: boolean, raise: () => void] {
  const [isRaised, setRaised] = useState(false);
  useEffect(() => {
    if (!isRaised) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const restart = (): void => {
      clearTimeout(timer);
      timer = setTimeout(() => setRaised(false), QUIET_MS);
    };
    restart();
    addEventListener('pointerdown', restart, true);
    return () => {
      clearTimeout(timer);
      removeEventListener('pointerdown', restart, true);
    };
  }, [isRaised, taskId]);
  return [isRaised, () => setRaised(true)];
}
