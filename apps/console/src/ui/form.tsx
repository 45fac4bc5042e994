import type { ComponentProps, ReactNode } from 'react';

interface Props extends Omit<ComponentProps<'form'>, 'action' | 'onSubmit'> {
  /** While it is pending, the form is not sent again. */
  readonly action?: { readonly isPending: boolean };
  readonly onSubmit: () => void;
}

/** Ctrl+Enter sends it from any field. */
export function Form({ action, onSubmit, ...rest }: Props): ReactNode {
  return (
    <form
      {...rest}
      aria-busy={action?.isPending}
      onSubmit={(event) => {
        event.preventDefault();
        if (!action?.isPending) onSubmit();
      }}
      onKeyDownCapture={(event) => {
        if (event.key !== 'Enter') return;
        const isChord = event.ctrlKey || event.metaKey;
        // The key that opened a form may still be down, and must not also send it.
        if (event.repeat || isChord) event.preventDefault();
        if (!event.repeat && isChord) event.currentTarget.requestSubmit();
      }}
    />
  );
}
