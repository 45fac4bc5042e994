import { Component, type ReactNode } from 'react';
import { Problem } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';

interface Props {
  readonly resetKey: string;
  readonly children: ReactNode;
}

interface State {
  readonly resetKey?: string;
  readonly error?: unknown;
}

/** A page that cannot be drawn says so, and leaves the menu working. */
export class Boundary extends Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { error };
  }

  static getDerivedStateFromProps({ resetKey }: Props, state: State): State {
    return resetKey === state.resetKey ? state : { resetKey, error: undefined };
  }

  override render(): ReactNode {
    if (this.state.error === undefined) return this.props.children;
    return (
      <Page title="This page could not be shown">
        <Problem error={this.state.error} />
      </Page>
    );
  }
}
