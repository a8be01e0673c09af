import { Download as DownloadIcon } from "lucide-react";
import type { Download } from "../../protocol/api.ts";

const SUFFIXES: Record<Download, string> = { diff: ".patch", "left-out": "-left-out.patch", "test-log": "-tests.log" };

export function DownloadLink({ id, what, children }: { id: string; what: Download; children: string }) {
  return (
    <a className="button" href={`/api/v1/tasks/${id}/${what}`} download={`drydock-${id}${SUFFIXES[what]}`}>
      <DownloadIcon />
      {children}
    </a>
  );
}
