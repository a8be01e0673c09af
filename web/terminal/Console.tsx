import { useEffect, useRef, useState } from "react";
import { Callout } from "../ui/Callout.tsx";
import { connect, type News } from "./connect.ts";
import { openScreen } from "./screen.ts";
import "./console.css";

interface Props {
  taskId: string;
  attempt: number | undefined;
  onReopen(): void;
  onClose(): void;
}

export default function Console({ taskId, attempt, onReopen, onClose }: Props) {
  const screen = useRef<HTMLDivElement>(null);
  const [state, setState] = useState<News>({ type: "step", text: "Finding a worker" });
  const [warning, setWarning] = useState<string>();

  useEffect(() => {
    const terminal = openScreen(screen.current as HTMLDivElement);
    const hangUp = connect(terminal, { taskId, attempt }, (news) => {
      if (news.type === "warning") return setWarning(news.text);
      if (news.type === "ready") terminal.focus();
      if (news.type === "ended") terminal.options.disableStdin = true;
      setState(news);
    });
    return () => {
      hangUp();
      terminal.dispose();
    };
  }, [taskId, attempt]);

  return (
    <section className="console" aria-label="Terminal">
      <header>
        <p role="status">{describe(state)}</p>
        {state.type === "ready" && <span className="muted wide-only">Shift+Tab leaves the terminal</span>}
        {state.type === "ended" && (
          <button type="button" className="button primary" onClick={onReopen}>
            Open a new one
          </button>
        )}
        <button type="button" className="button" onClick={onClose}>
          Close
        </button>
      </header>
      {warning && <Callout tone="warning">{warning}</Callout>}
      <div className="console-frame">
        <div ref={screen} />
      </div>
    </section>
  );
}

function describe(state: News): string {
  if (state.type === "ended") return `The terminal has ended. ${state.reason}`;
  if (state.type !== "ready") return `${state.text}…`;
  const files = state.isResult ? "the task's result" : "the files that the task started from";
  return `A copy of ${files}, at ${state.commit.slice(0, 7)}. Changes here are not kept.`;
}
