import "./attempt-picker.css";
import { Check } from "lucide-react";
import { useSearchParams } from "wouter";
import type { Attempt } from "../../../protocol/task.ts";

export function AttemptPicker({ attempts, shown }: { attempts: Attempt[]; shown: number }) {
  const [, setSearch] = useSearchParams();
  return (
    <fieldset className="attempt-picker" aria-label="Attempt to show">
      {attempts
        .toSorted((a, b) => a.number - b.number)
        .map(({ number, chosen }) => (
          <button
            key={number}
            type="button"
            className="button quiet"
            aria-pressed={number === shown}
            onClick={() => setSearch({ attempt: String(number) }, { replace: true })}
          >
            Attempt {number} {chosen && <Check role="img" aria-label="chosen" />}
          </button>
        ))}
    </fieldset>
  );
}
