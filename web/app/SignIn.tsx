import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { isSignedOut } from "../api/client.ts";
import { Callout, Problem } from "../ui/Callout.tsx";
import { Field } from "../ui/Field.tsx";
import { Form } from "../ui/Form.tsx";
import { useTitle } from "../ui/title.ts";
import { leaveForGitHub, signInOptionsQuery, type useSignIn } from "./session.ts";

export function SignIn({ signIn }: { signIn: ReturnType<typeof useSignIn> }) {
  const [token, setToken] = useState("");
  const { data: options, isPending } = useQuery(signInOptionsQuery);
  const github = useMutation({ mutationFn: leaveForGitHub });
  useTitle("Sign in");
  if (isPending) return null;

  return (
    <main className="centered">
      <img src="/icon.svg" alt="" width={40} height={40} />
      <h1>Sign in to Drydock</h1>
      {isSignedOut(signIn.error) ? (
        <Callout tone="danger">That token was refused. Use the one that this Drydock printed.</Callout>
      ) : (
        <Problem error={github.error ?? signIn.error} />
      )}
      {options?.github && (
        <Form label="GitHub" onSubmit={() => github.mutate()}>
          <button type="submit" className="button primary" disabled={github.isPending}>
            Continue with GitHub
          </button>
        </Form>
      )}
      <p className="muted">
        {options?.github
          ? "Or use the admin token."
          : "Open the link that Drydock printed when it started, or paste that link or its token here."}
      </p>
      <Form label="Admin token" onSubmit={() => signIn.submit(token)}>
        <Field
          label="Token"
          type="password"
          autoComplete="current-password"
          required
          value={token}
          onChange={setToken}
        />
        <button type="submit" className={options?.github ? "button" : "button primary"} disabled={signIn.isPending}>
          Sign in
        </button>
      </Form>
    </main>
  );
}
