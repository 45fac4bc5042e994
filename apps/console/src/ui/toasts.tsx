import { CircleCheck } from 'lucide-react';
import { createContext, use, useEffect, useState, type ReactNode } from 'react';
import { Line } from './text.tsx';

interface Toast {
  readonly text: string;
}

const SHOWN_MS = 5000;

const ToastContext = createContext<(toast: Toast) => void>(() => undefined);

/** Gives a function that confirms what the person has just done. */
export function useToast(): (text: string) => void {
  const show = use(ToastContext);
  return (text) => show({ text });
}

export function Toasts({ children }: { children: ReactNode }): ReactNode {
  const [toast, setToast] = useState<Toast>();
  useEffect(() => {
    const timer = setTimeout(() => setToast(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <ToastContext value={setToast}>
      {children}
      <div role="status">
        {toast && (
          <div className="toast">
            <CircleCheck />
            <Line>{toast.text}</Line>
          </div>
        )}
      </div>
    </ToastContext>
  );
}
