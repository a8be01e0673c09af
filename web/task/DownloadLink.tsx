import { Download as DownloadIcon } from "lucide-react";
import type { Download } from "../../protocol/api.ts";
import type { Origin } from "./shown.ts";

const SUFFIXES: Record<Download, string> = { diff: ".patch", "left-out": "-left-out.patch", "test-log": "-tests.log" };

export function downloadPath(what: Download, { id, attempt, file }: Origin & { file?: number }): string {
  const query = Object.entries({ attempt, file }).filter(([, value]) => value !== undefined);
  return `/api/v1/tasks/${id}/${what}?${query.map((pair) => pair.join("=")).join("&")}`;
}

export function DownloadLink({ from, what, children }: { from: Origin; what: Download; children: string }) {
  const name = `drydock-${from.id}${from.attempt ? `-attempt-${from.attempt}` : ""}${SUFFIXES[what]}`;
  return (
    <a className="button" href={downloadPath(what, from)} download={name}>
      <DownloadIcon />
      {children}
    </a>
  );
}
