import { useMutation } from "@tanstack/react-query";
import { ChevronDown, MessageSquare } from "lucide-react";
import { useRef, useState } from "react";
import useLocalStorageState from "use-local-storage-state";
import { useLocation } from "wouter";
import type { Image, Mode, Task } from "../../protocol/task.ts";
import { isAtRest } from "../../protocol/task-rules.ts";
import { client } from "../api/client.ts";
import { noteChange } from "../api/live.ts";
import { isChangeable } from "../api/tasks.ts";
import { Problem } from "../ui/Callout.tsx";
import { useCommands } from "../ui/commands.ts";
import { Form } from "../ui/Form.tsx";
import { AttachButton, Attachments, takesImages } from "../ui/images/Attachments.tsx";
import { Menu } from "../ui/Menu.tsx";
import { MODES, modeItems } from "../ui/modes.ts";
import { PromptBox } from "../ui/PromptBox.tsx";
import { Tooltip } from "../ui/Tooltip.tsx";
import { isWritten, reviewPrompt } from "./review/comments.ts";
import { useComments } from "./review/drafts.ts";
import { PendingComments } from "./review/PendingComments.tsx";

/** For the waits that a message answers. Those have no mode to choose. */
const INVITATIONS: Partial<Record<string, string>> = {
  question: "Answer the agent's question",
  plan: "Say what to change in the plan",
  permission: "To decline, say what to do instead",
  packages: "To decline, say what to do instead",
};

/** Steers a task that is running, or follows up on one that is at rest. Review comments go with the message. */
export function MessageBox({ task }: { task: Task }) {
  const { id, status } = task;
  const [note = "", setNote, draft] = useLocalStorageState<string>(`drydock.message.${id}`);
  const review = useComments(id);
  const comments = review.comments.filter(isWritten);
  const [images, setImages] = useState<Image[]>([]);
  const attached = { images, onChange: setImages };
  const [chosenMode, setMode] = useState<Mode>();
  const isFollowUp = isAtRest(status) && !INVITATIONS[task.waitingFor?.code ?? ""];
  const mode = chosenMode ?? (comments.length > 0 ? "code" : task.mode);

  const box = useRef<HTMLTextAreaElement>(null);
  useCommands("Task", [{ label: "Write a message", icon: MessageSquare, keys: "r", run: () => box.current?.focus() }]);

  const [, navigate] = useLocation();
  const send = useMutation({
    mutationKey: ["message", id],
    mutationFn: async () => {
      const prompt = reviewPrompt(note, comments, task.result?.commit);
      const body = { prompt, images, mode: isFollowUp ? mode : undefined };
      const taker = await client.call("sendMessage", { params: { id }, body });
      noteChange(taker);
      draft.removeItem();
      if (comments.length > 0) review.remove(...comments);
      setImages([]);
      setMode(undefined);
      return taker.id;
    },
  });
  const maySend = !send.isPending && (note.trim() !== "" || comments.length > 0);

  // Once the pull request is closed, a new task takes the message.
  const follow = (takerId: string) => navigate(`/tasks/${takerId}`, { replace: takerId === id });
  return (
    <Form
      label="Follow-up"
      className="message-box stack"
      onSubmit={() => maySend && send.mutate(undefined, { onSuccess: follow })}
    >
      <Problem error={send.error} />
      <div className="card">
        {comments.length > 0 && <PendingComments id={id} comments={comments} onRemove={review.remove} />}
        <Attachments {...attached} />
        <PromptBox
          {...takesImages(attached)}
          ref={box}
          label="Message"
          placeholder={comments.length > 0 ? "Add a note" : invitation(task)}
          readOnly={send.isPending}
          value={note}
          onChange={(text) => (text ? setNote(text) : draft.removeItem())}
          onKeyUp={({ key, currentTarget }) => key === "Escape" && currentTarget.blur()}
        />
        <div className="cluster message-actions">
          <AttachButton {...attached} />
          {isFollowUp && (
            <Menu align="end" items={modeItems(mode, setMode)}>
              <button type="button" className="button quiet" aria-label={`Mode: ${MODES[mode].label}`}>
                {MODES[mode].label}
                <ChevronDown />
              </button>
            </Menu>
          )}
          <Tooltip text="Send" keys="$mod+Enter">
            <button type="submit" className={maySend ? "button primary" : "button"} disabled={!maySend}>
              {comments.length > 0 ? "Send review" : isFollowUp ? "Follow up" : "Send"}
            </button>
          </Tooltip>
        </div>
      </div>
    </Form>
  );
}

function invitation(task: Task): string {
  if (!isAtRest(task.status)) return "Steer the agent as it works";
  const further = isChangeable(task) ? "Ask for a change" : "Ask for more, as a new task";
  return INVITATIONS[task.waitingFor?.code ?? ""] ?? further;
}
