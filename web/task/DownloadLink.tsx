import { Download as DownloadIcon } from "lucide-react";
import type { Origin } from "./shown.ts";

const SUFFIXES = {
  diff: ".patch",
  "left-out": "-left-out.patch",
  "test-log": "-tests.log",
  recording: "-recording.json",
};
type Download = keyof typeof SUFFIXES;

function downloadLink(what: Download, { id, attempt }: Origin): { href: string; download: string } {
  return {
    href: `/api/v1/tasks/${id}/${what}${attempt ? `?attempt=${attempt}` : ""}`,
    download: `drydock-${id}${attempt ? `-attempt-${attempt}` : ""}${SUFFIXES[what]}`,
  };
}

/** For a menu or a key, which have no link to follow. */
export function download(what: Download, from: Origin): void {
  Object.assign(document.createElement("a"), downloadLink(what, from)).click();
}

export function DownloadLink({ from, what, children }: { from: Origin; what: Download; children: string }) {
  return (
    <a className="button" {...downloadLink(what, from)}>
      <DownloadIcon />
      {children}
    </a>
  );
}
