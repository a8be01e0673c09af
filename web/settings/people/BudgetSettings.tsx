import { useMutation, useQuery } from "@tanstack/react-query";
import { type BudgetScope, EVERY } from "../../../protocol/people.ts";
import { client } from "../../api/client.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Problem } from "../../ui/Callout.tsx";
import { dollars } from "../../ui/format.ts";
import { Section } from "../../ui/Section.tsx";
import { useSearch } from "../../ui/search.tsx";
import { toast } from "../../ui/toast.ts";
import { PEOPLE, saving } from "./saved.ts";
import { Table } from "./Table.tsx";

const SHOWN = 50;

export default function BudgetSettings() {
  return (
    <>
      <Section
        title="For each person"
        about="US dollars for a calendar month, in UTC. It also holds for those who only ask on GitHub. Under a budget, only models with a known price are called."
      >
        <Budgets scope="user" noun="person" />
      </Section>
      <Section
        title="For each repository"
        about="Once a budget is used up, tasks stop and keep their work, and new ones are refused."
      >
        <Budgets scope="repository" noun="repository" />
      </Section>
    </>
  );
}

function Budgets({ scope, noun }: { scope: BudgetScope; noun: string }) {
  const { data, error } = useQuery({
    queryKey: [PEOPLE, "budgets", scope],
    queryFn: () => client.call("listBudgets", { params: { scope } }),
  });
  const { field, found } = useSearch(`by ${noun}`, data?.items ?? [], ({ name }) => name);
  if (!data) return <Problem error={error} />;
  const { usual } = data;

  return (
    <>
      {field}
      <Table label={`Budgets by ${noun}`} columns={["Name", "This month", "Budget ($)"]}>
        <tr>
          <td className="fills muted">Default for each {noun}</td>
          <td />
          <Amount key={usual} scope={scope} id={EVERY} name={`each ${noun}`} saved={usual} otherwise={null} />
        </tr>
        {found.slice(0, SHOWN).map(({ id, name, spent, budget }) => (
          <tr key={id}>
            <td className="fills">
              {name} {spent >= (budget ?? usual ?? Number.POSITIVE_INFINITY) && <Badge tone="warning">Used up</Badge>}
            </td>
            <td className="number">{dollars(spent)}</td>
            <Amount key={budget} scope={scope} id={id} name={name} saved={budget} otherwise={usual} />
          </tr>
        ))}
      </Table>
      {found.length > SHOWN && <p className="muted">Search to find the other {found.length - SHOWN}.</p>}
    </>
  );
}

interface AmountProps {
  scope: BudgetScope;
  id: string;
  name: string;
  saved: number | null;
  /** What holds while the field is empty. */
  otherwise: number | null;
}

/** Saves when it is left, or on Enter. */
function Amount({ scope, id, name, saved, otherwise }: AmountProps) {
  const save = useMutation({
    mutationFn: async (amount: number | null) => {
      await saving(client.call("setBudget", { params: { scope, id }, body: { dollars: amount } }));
      toast(amount === null ? `Removed the budget of ${name}` : `Set the budget of ${name} to ${dollars(amount)}`);
    },
  });
  function commit(input: HTMLInputElement): void {
    const amount = input.value === "" ? null : input.valueAsNumber;
    // What is no number also reads as empty, and must not lift the limit.
    if (input.reportValidity() && amount !== saved) save.mutate(amount);
  }
  return (
    <td>
      <div className="field">
        <input
          type="number"
          min={0}
          step="any"
          aria-label={`Budget of ${name}, in dollars`}
          placeholder={otherwise === null ? "No limit" : String(otherwise)}
          defaultValue={saved ?? ""}
          onBlur={({ currentTarget }) => commit(currentTarget)}
          onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
        />
      </div>
      <Problem error={save.error} />
    </td>
  );
}
