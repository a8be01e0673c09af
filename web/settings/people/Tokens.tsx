import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { ApiToken } from "../../../protocol/people.ts";
import { client } from "../../api/client.ts";
import { useMe } from "../../app/session.ts";
import { CallForm } from "../../ui/CallForm.tsx";
import { Callout, Problem } from "../../ui/Callout.tsx";
import { Confirm } from "../../ui/Confirm.tsx";
import { Copyable } from "../../ui/Copyable.tsx";
import { Field, Select } from "../../ui/Field.tsx";
import { moment } from "../../ui/format.ts";
import { Section } from "../../ui/Section.tsx";
import { PEOPLE, saving } from "./saved.ts";
import { Table } from "./Table.tsx";

const LIFETIMES = [
  [30, "In 30 days"],
  [90, "In 90 days"],
  [365, "In a year"],
  [0, "Never"],
] as const;

export function Tokens() {
  const { isAdmin } = useMe();
  const tokens = useQuery({ queryKey: [PEOPLE, "tokens"], queryFn: () => client.call("listTokens", {}) });
  const [name, setName] = useState("");
  const [days, setDays] = useState<number>(90);
  const [revoking, setRevoking] = useState<ApiToken>();
  const [made, setMade] = useState<{ id: string; token: string }>();
  const items = tokens.data?.items ?? [];

  async function create(): Promise<void> {
    setMade(await saving(client.call("createToken", { body: { name, days: days || undefined } })));
    setName("");
  }

  return (
    <Section title="API tokens" about="For the command line, MCP and the API. A token can do what its owner can.">
      <CallForm label="New token" verb="Create token" primary call={create}>
        <Field label="Name" placeholder="Laptop" required maxLength={80} value={name} onChange={setName} />
        <Select label="Expires" value={days} options={LIFETIMES} onChange={setDays} />
      </CallForm>
      <Problem error={tokens.error} />
      {made && items.some(({ id }) => id === made.id) && (
        <Callout tone="success">
          <p>Copy it now. It is not shown again.</p>
          <Copyable name="token" text={made.token} />
        </Callout>
      )}
      {items.length > 0 && (
        <Table
          label="API tokens"
          wideOnly={["Last used", "Expires"]}
          columns={["Name", ...(isAdmin ? ["Owner"] : []), "Last used", "Expires", ""]}
        >
          {items.map((token) => (
            <tr key={token.id}>
              <td className="fills">{token.name}</td>
              {isAdmin && <td>{token.owner}</td>}
              <td className="wide-only">{token.usedAt ? moment(token.usedAt) : "Never"}</td>
              <td className="wide-only">{expiry(token)}</td>
              <td>
                <button
                  type="button"
                  className="button quiet"
                  aria-label={`Revoke ${token.name}`}
                  onClick={() => setRevoking(token)}
                >
                  Revoke
                </button>
              </td>
            </tr>
          ))}
        </Table>
      )}
      {revoking && (
        <Confirm
          title={`Revoke ${revoking.name}?`}
          verb="Revoke"
          danger
          call={() => saving(client.call("revokeToken", { params: { id: revoking.id } }))}
          onClose={() => setRevoking(undefined)}
        >
          Whatever uses this token stops working at once.
        </Confirm>
      )}
    </Section>
  );
}

function expiry({ expiresAt }: ApiToken): string {
  if (!expiresAt) return "Never";
  const date = new Date(expiresAt);
  return date < new Date() ? "Expired" : date.toLocaleDateString(undefined, { dateStyle: "medium" });
}
