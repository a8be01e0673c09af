import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Person, Role } from "../../../protocol/people.ts";
import { client } from "../../api/client.ts";
import { signInOptionsQuery } from "../../app/session.ts";
import { CallForm } from "../../ui/CallForm.tsx";
import { Callout, Problem } from "../../ui/Callout.tsx";
import { Confirm } from "../../ui/Confirm.tsx";
import { entriesOf } from "../../ui/entries.ts";
import { Field, Select } from "../../ui/Field.tsx";
import { moment } from "../../ui/format.ts";
import { Section } from "../../ui/Section.tsx";
import { useSetting } from "../../ui/setting.ts";
import { ROLES } from "./roles.ts";
import { Sharing } from "./Sharing.tsx";
import { PEOPLE, saving } from "./saved.ts";
import { Table } from "./Table.tsx";

const OPTIONS = entriesOf(ROLES).map(([role, { name }]) => [role, name] as const);

export default function PeopleSettings() {
  const people = useQuery({ queryKey: [PEOPLE, "people"], queryFn: () => client.call("listPeople", {}) });
  const options = useQuery(signInOptionsQuery);
  const [login, setLogin] = useState("");
  const [role, setRole] = useState<Role>("member");
  const add = () => saving(client.call("allowPerson", { body: { login, role } })).then(() => setLogin(""));
  const items = people.data?.items ?? [];

  return (
    <>
      <Section title="Who may sign in" about="Only these GitHub accounts, and whoever has the admin token.">
        {options.data?.github === false && (
          <Callout tone="warning">
            Nobody can sign in with GitHub yet. Create the GitHub App in Settings, or set DRYDOCK_GITHUB_CLIENT_ID and
            DRYDOCK_GITHUB_CLIENT_SECRET to those of an OAuth app.
          </Callout>
        )}
        <CallForm label="Add someone" verb="Add" primary call={add}>
          <Field label="GitHub login" required value={login} onChange={setLogin} />
          <Select label="Role" value={role} options={OPTIONS} onChange={setRole} />
        </CallForm>
        <small className="muted">{ROLES[role].about}</small>
        <Problem error={people.error} />
        {items.length > 0 && (
          <Table label="People" wideOnly={["Last sign-in"]} columns={["Login", "Last sign-in", "Role", ""]}>
            {items.map((person) => (
              <PersonRow key={person.id} person={person} />
            ))}
          </Table>
        )}
      </Section>
      <Sharing />
    </>
  );
}

function PersonRow({ person: { id, login, role, signedInAt } }: { person: Person }) {
  const [removing, setRemoving] = useState(false);
  const [shown, setRole] = useSetting(role ?? "viewer", (to) =>
    saving(client.call("setRole", { params: { id }, body: { role: to } })),
  );
  return (
    <tr>
      <td className="fills">{login}</td>
      <td className="wide-only">{signedInAt ? moment(signedInAt) : "Never"}</td>
      <td>
        <Select label={`Role of ${login}`} hidesLabel value={shown} options={OPTIONS} onChange={setRole} />
      </td>
      <td>
        <button type="button" className="button quiet" aria-label={`Remove ${login}`} onClick={() => setRemoving(true)}>
          Remove
        </button>
        {removing && (
          <Confirm
            title={`Remove ${login}?`}
            verb="Remove"
            danger
            call={() => saving(client.call("removePerson", { params: { id } }))}
            onClose={() => setRemoving(false)}
          >
            They are signed out, and their API tokens are revoked. Their tasks stay. They can still mention Drydock
            wherever they can write on GitHub.
          </Confirm>
        )}
      </td>
    </tr>
  );
}
