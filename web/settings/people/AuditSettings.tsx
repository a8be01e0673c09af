import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { client } from "../../api/client.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Problem } from "../../ui/Callout.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";
import { moment } from "../../ui/format.ts";
import { PEOPLE } from "./saved.ts";
import { Table } from "./Table.tsx";

export default function AuditSettings() {
  const [typed, setTyped] = useState("");
  const [login, setLogin] = useState<string>();
  const log = useInfiniteQuery({
    queryKey: [PEOPLE, "audit", login],
    queryFn: ({ pageParam: cursor }) => client.call("readAudit", { query: { cursor, login } }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    placeholderData: keepPreviousData,
  });
  const entries = log.data?.pages.flatMap(({ items }) => items);

  return (
    <section className="stack audit" aria-label="Audit log">
      <p className="muted">
        Every sign-in and change, and those refused for a role, write access or a budget. It holds no prompts or
        secrets.
      </p>
      <Form label="Filter" className="field-row audit-filter" onSubmit={() => setLogin(typed.trim() || undefined)}>
        <Field label="Login" type="search" placeholder="Everyone" value={typed} onChange={setTyped} />
        <button type="submit" className="button">
          Filter
        </button>
      </Form>
      <Problem error={log.error} />
      {entries?.length === 0 && <p className="muted">Nothing is recorded{login && ` for ${login}`}.</p>}
      {entries?.[0] && (
        <Table label="Audit log" columns={["When", "Who", "What", "To", "From"]}>
          {entries.map(({ id, at, login, via, address, action, target, refused }) => (
            <tr key={id}>
              <td title={at}>{moment(at)}</td>
              <td>{login}</td>
              <td>
                <code>{action}</code> {refused && <Badge tone="danger">Refused</Badge>}
              </td>
              <td className="fills">{target}</td>
              <td className="muted">{[via, address].filter(Boolean).join(" · ")}</td>
            </tr>
          ))}
        </Table>
      )}
      {log.hasNextPage && (
        <div>
          <button type="button" className="button" disabled={log.isFetching} onClick={() => void log.fetchNextPage()}>
            Show older
          </button>
        </div>
      )}
    </section>
  );
}
