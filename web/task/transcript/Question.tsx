import { MessageCircleQuestionMark } from "lucide-react";
import { client } from "../../api/client.ts";
import { useMe } from "../../app/session.ts";
import { Action } from "../../ui/Action.tsx";
import { useTranscript } from "./context.ts";
import type { ToolEntry } from "./entries.ts";
import { Markdown } from "./Markdown.tsx";
import { StepUsage } from "./StepUsage.tsx";
import { textsAmong } from "./tools.ts";

/** An `ask_user` call. While the task waits on it, each of its options is an answer. */
export function Question({ call: { seq, input, step }, question }: { call: ToolEntry; question: string }) {
  const { task, lastQuestion } = useTranscript();
  const { canChange } = useMe();
  const isOpen = task.waitingFor?.code === "question" && seq === lastQuestion && canChange(task);
  const options = [...new Set(textsAmong(Object(input).options))];
  const answer = (prompt: string) => client.call("sendMessage", { params: { id: task.id }, body: { prompt } });

  return (
    <div className="card question stack" data-open={isOpen}>
      <div className="cluster spread">
        <span className="fact muted">
          <MessageCircleQuestionMark />
          The agent asks
        </span>
        {step && <StepUsage step={step} />}
      </div>
      <Markdown text={question} />
      {options.length > 0 &&
        (isOpen ? (
          <div className="cluster">
            {options.map((option) => (
              <Action key={option} call={() => answer(option)}>
                {option}
              </Action>
            ))}
          </div>
        ) : (
          <p className="muted">{options.join(" · ")}</p>
        ))}
    </div>
  );
}
