import { useState } from "react";
import { isSignedOut } from "../api/client.ts";
import { Callout, Problem } from "../ui/Callout.tsx";
import { Field } from "../ui/Field.tsx";
import { useTitle } from "../ui/title.ts";
import type { useSignIn } from "./session.ts";

export function SignIn({ signIn }: { signIn: ReturnType<typeof useSignIn> }) {
  const [token, setToken] = useState("");
  useTitle("Sign in");
  return (
    <main className="centered">
      <img src="/icon.svg" alt="" width={40} height={40} />
      <h1>Sign in to Drydock</h1>
      <p className="muted">Open the link that Drydock printed when it started, or paste that link or its token here.</p>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn.submit(token);
        }}
      >
        <Field
          label="Token"
          type="password"
          autoComplete="current-password"
          required
          value={token}
          onChange={setToken}
        />
        {isSignedOut(signIn.error) ? (
          <Callout tone="danger">That token was refused. Use the one that this Drydock printed.</Callout>
        ) : (
          <Problem error={signIn.error} />
        )}
        <button type="submit" className="button primary" disabled={signIn.isPending}>
          Sign in
        </button>
      </form>
    </main>
  );
}
