import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/Callout.tsx";
import { Dialog } from "../../ui/Dialog.tsx";
import { Output } from "../Output.tsx";
import { usageInFull } from "../usage.ts";
import type { Step } from "./entries.ts";

export function RequestDialog({ id, step, onClose }: { id: string; step: Step; onClose: () => void }) {
  const { seq } = step;
  const path = `/api/v1/tasks/${id}/requests/${seq}`;
  const { data, error, refetch } = useQuery({
    queryKey: ["request", id, seq],
    queryFn: async ({ signal }) =>
      JSON.stringify((await client.call("getRequest", { params: { id, seq }, signal })).body, null, 2),
    gcTime: 0,
  });
  return (
    <Dialog wide title={`Request to ${step.model}`} about={usageInFull(step)} onClose={onClose}>
      <Problem error={error} retry={refetch} />
      {!error && (
        <div className="card request-json" aria-busy={!data}>
          {data && <Output text={data} />}
        </div>
      )}
      <div className="dialog-actions">
        <a className="button" href={path} download={`drydock-${id}-request-${seq}.json`}>
          <Download />
          Download
        </a>
      </div>
    </Dialog>
  );
}
