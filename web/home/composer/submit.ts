import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Task } from "../../../protocol/task.ts";
import { client, queries } from "../../api/client.ts";
import { noteChange } from "../../api/live.ts";
import { repositoryDetailsQuery } from "../../api/repositories.ts";
import { count } from "../../ui/format.ts";
import { toast } from "../../ui/toast.ts";
import { type Draft, optionsOf } from "../draft.ts";
import type { useDraftImages } from "./draft-images.ts";

/**
 * Sends one prompt at a time, and stops at a refusal, so that tasks queue in the order written.
 * A prompt leaves the draft only once the server has it.
 */
export function useSubmit(imagesOf: ReturnType<typeof useDraftImages>, remove: (promptId: string) => void) {
  const [lastSent, setLastSent] = useState<string>();
  const { mutate, error, isPending } = useMutation({
    mutationFn: async ({ prompts, ...target }: Draft) => {
      const ready = prompts.filter(({ id, text }) => text.trim() !== "" || imagesOf(id).images.length > 0);
      const started = [];
      for (const { id, text, idempotencyKey } of ready.length > 0 ? ready : prompts) {
        setLastSent(id);
        if (!target.repo) throw new Error("Choose a repository first.");
        if (!text.trim()) throw new Error("The prompt is empty.");
        const { images, onChange } = imagesOf(id);
        const body = { ...optionsOf(target), prompt: text, images: images.length > 0 ? images : undefined };
        const task = await client.call("createTask", { body, headers: { "idempotency-key": idempotencyKey } });
        noteChange(task);
        started.push(task);
        onChange([]);
        remove(id);
      }
      return started;
    },
    onSuccess: announce,
    onSettled: () => void queries.invalidateQueries(repositoryDetailsQuery),
  });
  return { mutate, error, isPending, lastSent };
}

/** The new rows may be far down the list, or filtered out of it. */
export function announce(started: Task[]): void {
  const only = started.length === 1 ? started[0] : undefined;
  const action = only && { label: "Open", onClick: () => navigate(`/tasks/${only.id}`) };
  toast(`Started ${count(started.length, "task")}`, { action });
}
