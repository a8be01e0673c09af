import { useMe, useSignOut } from "../../app/session.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Problem } from "../../ui/Callout.tsx";
import { Section } from "../../ui/Section.tsx";
import { ROLES } from "./roles.ts";
import { Tokens } from "./Tokens.tsx";

export default function AccountSettings() {
  const { login, role } = useMe();
  const signOut = useSignOut();
  return (
    <>
      <Section title="Account" about={ROLES[role].about}>
        <div className="cluster spread">
          <div className="cluster">
            <strong>{login}</strong>
            <Badge>{ROLES[role].name}</Badge>
          </div>
          <button type="button" className="button" disabled={signOut.isPending} onClick={() => signOut.mutate()}>
            Sign out
          </button>
        </div>
        <Problem error={signOut.error} />
      </Section>
      <Tokens />
    </>
  );
}
