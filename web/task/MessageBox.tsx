import { useMutation } from "@tanstack/react-query";
import useLocalStorageState from "use-local-storage-state";
import { useLocation } from "wouter";
import { hasEnded, NewMessage, type Task } from "../../protocol/task.ts";
import { client } from "../api/client.ts";
import { noteChange } from "../api/live.ts";
import { Problem } from "../ui/Callout.tsx";
import { PromptBox, SUBMIT_KEYS } from "../ui/PromptBox.tsx";

/** Steers a task that is running, or follows up on one that has ended. */
export function MessageBox({ task: { id, status } }: { task: Task }) {
  const [prompt = "", setPrompt, draft] = useLocalStorageState<string>(`drydock.message.${id}`);
  const [, navigate] = useLocation();
  const send = useMutation({
    mutationFn: async () => {
      noteChange(await client.call("sendMessage", { params: { id }, body: NewMessage.parse({ prompt }) }));
      draft.removeItem();
    },
  });

  const ended = hasEnded(status);
  return (
    <form
      className="message-box stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!send.isPending) send.mutate(undefined, { onSuccess: () => navigate(`/tasks/${id}`, { replace: true }) });
      }}
    >
      <Problem error={send.error} />
      <div className="card">
        <PromptBox
          label="Message"
          placeholder={ended ? "Ask for a further change" : "Steer the agent as it works"}
          readOnly={send.isPending}
          value={prompt}
          onChange={(text) => (text ? setPrompt(text) : draft.removeItem())}
        />
        <button type="submit" className="button" title={SUBMIT_KEYS} disabled={send.isPending}>
          {ended ? "Follow up" : "Send"}
        </button>
      </div>
    </form>
  );
}
