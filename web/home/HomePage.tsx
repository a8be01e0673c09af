import "./home.css";
import type { Connections } from "../../protocol/connections.ts";
import { useTitle } from "../ui/title.ts";
import { Composer } from "./Composer.tsx";
import { FirstRun } from "./FirstRun.tsx";
import { TaskList } from "./TaskList.tsx";

export function HomePage({ connections }: { connections: Connections }) {
  useTitle("Tasks");
  return (
    <main className="page">
      <h1 className="for-readers">Drydock</h1>
      {connections.model ? <Composer model={connections.model.model} /> : <FirstRun />}
      <TaskList />
    </main>
  );
}
