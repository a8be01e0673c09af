import "./list.css";
import { Inbox, SearchX } from "lucide-react";
import { Link } from "wouter";
import { Problem } from "../../ui/Callout.tsx";
import { Empty } from "../../ui/Empty.tsx";
import { GROUP_LOOKS } from "../../ui/groups.ts";
import { useTitle } from "../../ui/title.ts";
import { Filters } from "./Filters.tsx";
import { Rows } from "./Rows.tsx";
import { useSections } from "./sections.ts";
import { useView, type View } from "./view.ts";

export function TaskList() {
  const [view, changeView] = useView();
  const { sections, isOutdated, error, retry } = useSections(view);
  useTitle(view.group ? GROUP_LOOKS[view.group].label : "Tasks");

  return (
    <section className="stack task-list" aria-label="Tasks">
      <Filters view={view} onChange={changeView} />
      <Problem error={error} retry={retry} />
      {sections?.length === 0 && !isOutdated && (
        <div className="card">
          <Nothing {...view} />
        </div>
      )}
      {sections && sections.length > 0 && <Rows sections={sections} />}
    </section>
  );
}

function Nothing(view: View) {
  if (!Object.values(view).some(Boolean)) {
    return (
      <Empty icon={Inbox} title="No tasks yet">
        Those that are started here, on GitHub or from the command line appear here, live.
      </Empty>
    );
  }
  return (
    <Empty icon={view.search ? SearchX : Inbox} title={view.search ? "No task matches" : "No tasks here"}>
      {view.search && "Search by the beginnings of words in a title or prompt, by #number or by id."}
      <Link href="/" className="button">
        Show all tasks
      </Link>
    </Empty>
  );
}
