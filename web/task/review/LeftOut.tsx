import { client } from "../../api/client.ts";
import { Action } from "../../ui/Action.tsx";
import { Callout } from "../../ui/Callout.tsx";
import { count } from "../../ui/format.ts";
import { DownloadLink } from "../DownloadLink.tsx";

const PATHS_SHOWN = 20;

/** What the result's commit cannot hold. */
export function LeftOut({ id, paths = [] }: { id: string; paths: string[] | undefined }) {
  if (paths.length === 0) return null;
  return (
    <Callout tone="warning">
      <p>The agent also changed these paths, but the commit cannot hold them, so they are not published.</p>
      <pre className="left-out">
        {paths.slice(0, PATHS_SHOWN).join("\n")}
        {paths.length > PATHS_SHOWN && `\nand ${count(paths.length - PATHS_SHOWN, "other")}`}
      </pre>
      <div>
        <DownloadLink from={{ id }} what="left-out">
          Download what was left out
        </DownloadLink>
      </div>
    </Callout>
  );
}

/** The files that the reviewer has struck out, which go in one run. */
export function LeavingOut({ id, paths, onDone }: { id: string; paths: string[]; onDone: () => void }) {
  async function leaveOut() {
    const task = await client.call("leaveOutFiles", { params: { id }, body: { paths } });
    onDone();
    return task;
  }

  return (
    <div className="cluster leaving-out">
      <p className="grow muted wide-only">Drydock tests the rest, which becomes the result. No model is called.</p>
      <button type="button" className="button quiet" onClick={onDone}>
        Keep all
      </button>
      <Action primary call={leaveOut}>
        Leave out {count(paths.length, "file")}
      </Action>
    </div>
  );
}
