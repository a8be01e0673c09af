export function FromEnvironment({ variable }: { variable: string }) {
  return (
    <p className="muted">
      Set by the server's environment. To change it, set <code>{variable}</code> and start Drydock again.
    </p>
  );
}
