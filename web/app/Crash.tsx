import { Component, type ReactNode } from "react";

/** The last resort. Its usual cause is an upgrade, after which a tab left open asks for scripts that are gone. */
export class Crash extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <main className="centered">
        <h1>This page could not be shown</h1>
        <p className="muted">Your tasks and drafts are safe. {String(this.state.error)}</p>
        <button type="button" className="button" onClick={() => location.reload()}>
          Reload
        </button>
      </main>
    );
  }
}
