import { useMutation } from "@tanstack/react-query";
import useLocalStorageState from "use-local-storage-state";
import { useLocation } from "wouter";
import { isAtRest, NewMessage, type Task } from "../../protocol/task.ts";
import { client } from "../api/client.ts";
import { noteChange } from "../api/live.ts";
import { isChangeable } from "../api/tasks.ts";
import { Problem } from "../ui/Callout.tsx";
import { Form } from "../ui/Form.tsx";
import { PromptBox, SUBMIT_KEYS } from "../ui/PromptBox.tsx";

/** Steers a task that is running, or follows up on one that is at rest. */
export function MessageBox({ task }: { task: Task }) {
  const { id, status } = task;
  const [prompt = "", setPrompt, draft] = useLocalStorageState<string>(`drydock.message.${id}`);
  const [, navigate] = useLocation();
  const send = useMutation({
    mutationFn: async () => {
      const taker = await client.call("sendMessage", { params: { id }, body: NewMessage.parse({ prompt }) });
      noteChange(taker);
      draft.removeItem();
      return taker.id;
    },
  });

  // Once the pull request is closed, a new task takes the message.
  const follow = (takerId: string) => navigate(`/tasks/${takerId}`, { replace: takerId === id });
  return (
    <Form
      label="Follow-up"
      className="message-box stack"
      onSubmit={() => {
        if (!send.isPending) send.mutate(undefined, { onSuccess: follow });
      }}
    >
      <Problem error={send.error} />
      <div className="card">
        <PromptBox
          label="Message"
          placeholder={invitation(task)}
          readOnly={send.isPending}
          value={prompt}
          onChange={(text) => (text ? setPrompt(text) : draft.removeItem())}
        />
        <button type="submit" className="button" title={SUBMIT_KEYS} disabled={send.isPending}>
          {isAtRest(status) ? "Follow up" : "Send"}
        </button>
      </div>
    </Form>
  );
}

function invitation(task: Task): string {
  if (!isAtRest(task.status)) return "Steer the agent as it works";
  if (task.waitingFor?.code === "packages") return "To decline, say what to do instead";
  return isChangeable(task) ? "Ask for a further change" : "Ask for a further change, as a new task";
}
