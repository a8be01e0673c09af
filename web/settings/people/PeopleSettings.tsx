import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type Person, Role } from "../../../protocol/people.ts";
import { client } from "../../api/client.ts";
import { signInOptionsQuery } from "../../app/session.ts";
import { Callout, Problem } from "../../ui/Callout.tsx";
import { Confirm } from "../../ui/Confirm.tsx";
import { Field, Select } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";
import { moment } from "../../ui/format.ts";
import { Section } from "../../ui/Section.tsx";
import { ROLES } from "./roles.ts";
import { Sharing } from "./Sharing.tsx";
import { PEOPLE, saving, useSave } from "./saved.ts";
import { Table } from "./Table.tsx";

const OPTIONS = Role.options.map((role) => [role, ROLES[role].name] as const);

export default function PeopleSettings() {
  const people = useQuery({ queryKey: [PEOPLE, "people"], queryFn: () => client.call("listPeople", {}) });
  const options = useQuery(signInOptionsQuery);
  const [login, setLogin] = useState("");
  const [role, setRole] = useState<Role>("member");
  const add = useSave(() => client.call("allowPerson", { body: { login, role } }));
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
        <Form
          label="Add someone"
          className="field-row"
          onSubmit={() => add.mutate(null, { onSuccess: () => setLogin("") })}
        >
          <Field label="GitHub login" required value={login} onChange={setLogin} />
          <Select label="Role" value={role} options={OPTIONS} onChange={setRole} />
          <button type="submit" className="button primary" disabled={add.isPending}>
            Add
          </button>
        </Form>
        <small className="muted">{ROLES[role].about}</small>
        <Problem error={add.error ?? people.error} />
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
  const save = useSave((role: Role) => client.call("setRole", { params: { id }, body: { role } }));
  return (
    <tr>
      <td className="fills">
        {login}
        <Problem error={save.error} />
      </td>
      <td className="wide-only">{signedInAt ? moment(signedInAt) : "Never"}</td>
      <td>
        <div className="field">
          <select
            aria-label={`Role of ${login}`}
            value={save.isPending ? save.variables : (role ?? undefined)}
            onChange={({ target }) => save.mutate(Role.parse(target.value))}
          >
            {OPTIONS.map(([value, name]) => (
              <option key={value} value={value}>
                {name}
              </option>
            ))}
          </select>
        </div>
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
